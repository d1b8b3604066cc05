-- The critical path as a chain of processes. The table critical_path has every step.
SELECT ts, ts - origin_ts AS time_ns, dur, l.upid, pid, p.label AS command, stays,
	l.upid NOT IN focus_process AS outside, l.running_ns, runnable_ns, blocked_ns, blocked_on,
	job_upid, j.label AS job, is_one_job
FROM path_link l JOIN focus USING (recording_id) LEFT JOIN process p USING (upid)
LEFT JOIN job j ON j.upid = job_upid ORDER BY ts
