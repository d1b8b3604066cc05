-- Each process, or with :failed, each that ended badly. Times are within the window. Ten samples or
-- more split its CPU time into user and system time.
SELECT upid, parent_upid, pid, label AS command, cmdline, coalesce(program, label) AS program,
	1 AS count, p.start_ts, p.end_ts,
	max(coalesce(p.start_ts, f.start_ts), f.start_ts) - origin_ts AS start_ns,
	min(coalesce(p.end_ts, f.end_ts), f.end_ts) - max(coalesce(p.start_ts, f.start_ts), f.start_ts) AS dur,
	running_ns, running_ns AS subtree_running_ns, runnable_ns, coalesce(alone_ns, 0) AS alone_ns,
	iif(p.end_ts <= f.end_ts, exit_code, NULL) AS exit_code,
	iif(p.end_ts <= f.end_ts, exit_signal, NULL) AS exit_signal,
	running_ns - CAST(running_ns * system_share AS INTEGER) AS user_ns,
	CAST(running_ns * system_share AS INTEGER) AS system_ns
FROM focus f, focus_process JOIN process p USING (upid) JOIN process_summary USING (upid)
LEFT JOIN process_alone USING (upid)
LEFT JOIN (SELECT upid, 1.0 * sum(system_ns) / sum(user_ns + system_ns) AS system_share
	FROM thread_mode CROSS JOIN thread USING (utid)
	GROUP BY upid HAVING sum(samples) >= 10) USING (upid)
WHERE NOT :failed OR (p.end_ts <= f.end_ts AND (exit_code OR exit_signal))
ORDER BY upid
