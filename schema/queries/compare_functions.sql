-- Each function's own time: running, with its samples; blocked, with its samples and its waits; and
-- on the critical path. Then its time as the user's frame. Functions go by name alone, as a new build may have another path.
SELECT function, sum(running_ns), sum(running_samples), sum(blocked_ns), sum(blocked_samples),
	sum(waits), sum(critical_ns), sum(frame_running_ns), sum(frame_running_samples), sum(frame_critical_ns)
FROM function_summary WHERE recording_id = :recording_id AND running_ns + blocked_ns + frame_running_ns GROUP BY 1
UNION ALL
SELECT '(no stack)', running_unnamed_ns, NULL, blocked_unnamed_ns, NULL, NULL, critical_unnamed_ns, 0, NULL, 0
FROM code_summary WHERE recording_id = :recording_id
