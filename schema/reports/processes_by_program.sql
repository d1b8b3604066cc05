-- The processes of each program; with :failed, only those that ended badly. Ten samples or more,
-- which stand for most of its CPU time, split that into user and system time.
SELECT coalesce(program, label) AS program, count(*) AS count,
	sum(running_ns) AS running_ns, max(running_ns) AS max_running_ns, sum(runnable_ns) AS runnable_ns,
	sum(sleeping_ns + io_ns) AS blocked_ns, sum(coalesce(alone_ns, 0)) AS alone_ns,
	count(*) FILTER (WHERE p.end_ts <= f.end_ts AND (exit_code OR exit_signal)) AS failed,
	iif(sum(samples) >= 10 AND 2 * sum(sampled_ns) > sum(running_ns), sum(running_ns) -
		CAST(1.0 * sum(running_ns) * sum(kernel_ns) / sum(sampled_ns) AS INTEGER), NULL) AS user_ns,
	iif(sum(samples) >= 10 AND 2 * sum(sampled_ns) > sum(running_ns),
		CAST(1.0 * sum(running_ns) * sum(kernel_ns) / sum(sampled_ns) AS INTEGER), NULL) AS system_ns
FROM focus f, focus_process JOIN process p USING (upid) JOIN process_summary USING (upid)
LEFT JOIN process_alone USING (upid)
LEFT JOIN (SELECT upid, sum(samples) AS samples, sum(system_ns) AS kernel_ns, sum(user_ns + system_ns) AS sampled_ns
	FROM thread_mode CROSS JOIN thread USING (utid) GROUP BY upid) USING (upid)
WHERE NOT :failed OR (p.end_ts <= f.end_ts AND (exit_code OR exit_signal))
GROUP BY 1 ORDER BY 3 DESC, 1
