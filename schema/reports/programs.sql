-- Time by program, and the process of each that lived longest.
SELECT coalesce(program, label) AS program, count(*) AS processes,
	sum(running_ns) AS running_ns, sum(runnable_ns) AS runnable_ns,
	sum(sleeping_ns + io_ns) AS blocked_ns,
	max(min(coalesce(p.end_ts, f.end_ts), f.end_ts)
		- max(coalesce(p.start_ts, f.start_ts), f.start_ts)) AS longest_ns,
	label AS longest, upid AS longest_upid
FROM focus f CROSS JOIN focus_process JOIN process p USING (upid) JOIN process_summary USING (upid)
GROUP BY 1 ORDER BY running_ns DESC, 1
