-- The processes of each program; with :failed, only those that ended badly.
SELECT coalesce(program, label) AS program, count(*) AS count,
	sum(running_ns) AS running_ns, max(running_ns) AS max_running_ns, sum(runnable_ns) AS runnable_ns,
	sum(sleeping_ns + io_ns) AS blocked_ns, sum(coalesce(alone_ns, 0)) AS alone_ns,
	count(*) FILTER (WHERE p.end_ts <= f.end_ts AND (exit_code OR exit_signal)) AS failed
FROM focus f, focus_process JOIN process p USING (upid) JOIN process_summary USING (upid)
LEFT JOIN process_alone USING (upid)
WHERE NOT :failed OR (p.end_ts <= f.end_ts AND (exit_code OR exit_signal))
GROUP BY 1 ORDER BY 3 DESC, 1
