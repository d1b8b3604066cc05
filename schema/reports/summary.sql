-- The headline figures.
SELECT r.command, hostname, c.exit_code, c.exit_signal, wall_ns, usable_cpus AS cpus,
	processes, s.threads, running_ns, runnable_ns, sleeping_ns, io_ns, unknown_ns,
	(SELECT sum(running * 1.0 * dur) FROM concurrency_level) / nullif(wall_ns, 0) AS parallelism,
	voluntary + involuntary AS switches,
	delay_count, delay_p50_ns, delay_p99_ns, delay_max_ns, failed, unknown_exits, lost_events,
	(SELECT count(*) FROM gap g WHERE g.recording_id = f.recording_id
		AND g.ts <= f.end_ts AND g.ts + g.dur >= f.start_ts) AS gaps,
	stop_reason, crashed,
	iif(EXISTS (SELECT 1 FROM recording_fact WHERE recording_id = f.recording_id AND key = 'scoped'),
		(SELECT program FROM focus_process JOIN process USING (upid) JOIN process_summary USING (upid)
			GROUP BY program ORDER BY sum(running_ns) DESC, program LIMIT 1), NULL) AS busiest_program
FROM focus f JOIN recording r USING (recording_id) JOIN scope_summary s USING (recording_id)
LEFT JOIN process c ON c.upid = command_upid
JOIN (SELECT count(*) AS processes,
		count(*) FILTER (WHERE p.end_ts <= f.end_ts AND (exit_code OR exit_signal)) AS failed,
		-- Any signal but those that are sent to end a process: HUP, INT, PIPE, ALRM and TERM.
		count(*) FILTER (WHERE p.end_ts <= f.end_ts AND exit_signal NOT IN (1, 2, 13, 14, 15)) AS crashed,
		count(*) FILTER (WHERE p.end_ts <= f.end_ts AND NOT is_kernel
			AND exit_code IS NULL AND exit_signal IS NULL) AS unknown_exits
	FROM focus f CROSS JOIN focus_process JOIN process p USING (upid))
