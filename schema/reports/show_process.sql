-- The process :upid, with the totals of its thread :utid, or with 0, of all its threads.
SELECT p.upid, p.pid, p.label AS command, p.cmdline, p.exe, p.parent_upid, parent.pid AS parent_pid,
	parent.label AS parent, p.start_ts, p.end_ts, p.start_ts - origin_ts AS start_ns,
	p.end_ts - origin_ts AS end_ns, p.exit_code, p.exit_signal, s.*
FROM focus, process p LEFT JOIN process parent ON parent.upid = p.parent_upid,
	(SELECT sum(running_ns) AS running_ns, sum(runnable_ns) AS runnable_ns,
		sum(sleeping_ns) AS sleeping_ns, sum(io_ns) AS io_ns, sum(unknown_ns) AS unknown_ns,
		sum(voluntary) AS voluntary, sum(involuntary) AS involuntary,
		sum(migrations) AS migrations, max(delay_max_ns) AS delay_max_ns
	FROM thread_summary WHERE utid IN (SELECT utid FROM thread WHERE upid = :upid AND :utid IN (0, utid))) s
WHERE p.upid = :upid
