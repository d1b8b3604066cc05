-- How much of the time has a stack, and what the critical path is made of.
SELECT running_samples, running_ns, running_unnamed_ns, blocked_samples, blocked_ns,
	blocked_unnamed_ns, cut_ns, critical_ns, critical_running_ns, critical_blocked_ns,
	critical_queued_ns, critical_unnamed_ns,
	(SELECT coalesce(sum(count), 0) FROM anomaly a WHERE a.recording_id = focus.recording_id
		AND name = 'samples_lost') AS lost_samples
FROM code_summary JOIN focus USING (recording_id)
