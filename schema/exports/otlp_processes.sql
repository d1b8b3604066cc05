-- A span for each process: id, parent, name, start, end and error; then its attributes.
SELECT upid * 2, iif(parent_upid IN focus_process, parent_upid * 2, NULL), coalesce(program, label),
	max(coalesce(p.start_ts, f.start_ts), f.start_ts), min(coalesce(p.end_ts, f.end_ts), f.end_ts),
	iif(p.end_ts <= f.end_ts, coalesce('killed by signal ' || exit_signal, 'exit ' || nullif(exit_code, 0)), NULL),
	pid AS "process.pid",
	(SELECT pid FROM process WHERE upid = p.parent_upid) AS "process.parent_pid",
	program AS "process.executable.name", exe AS "process.executable.path",
	cmdline AS "process.command_line", argv AS "process.command_args",
	iif(p.end_ts <= f.end_ts, exit_code, NULL) AS "process.exit.code",
	iif(p.end_ts <= f.end_ts, exit_signal, NULL) AS "percept.exit_signal",
	iif(p.end_ts <= f.end_ts AND (exit_code OR exit_signal), '_OTHER', NULL) AS "error.type",
	running_ns AS "percept.running_ns", runnable_ns AS "percept.runnable_ns",
	sleeping_ns AS "percept.sleeping_ns", io_ns AS "percept.io_ns", unknown_ns AS "percept.unknown_ns"
FROM focus f, focus_process JOIN process p USING (upid) JOIN process_summary USING (upid)
LEFT JOIN (SELECT upid, argv, max(ts) FROM process_exec GROUP BY upid) USING (upid)
ORDER BY upid
