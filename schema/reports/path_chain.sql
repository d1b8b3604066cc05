-- The critical path as a chain of processes. The table critical_path has every step.
SELECT ts, ts - origin_ts AS time_ns, dur, upid, pid, label AS command, stays,
	upid NOT IN focus_process AS outside, running_ns, runnable_ns, blocked_ns, blocked_on
FROM path_link JOIN focus USING (recording_id) LEFT JOIN process USING (upid) ORDER BY ts
