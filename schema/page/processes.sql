-- The processes, with their totals over the window.
SELECT upid, parent_upid, pid, label, coalesce(program, label) AS program,
	nullif(substr(cmdline, 1, :cmdline_length), label) AS cmdline, upid IN focus_process AS in_focus,
	max(coalesce(p.start_ts, f.start_ts), f.start_ts) - origin_ts AS start_ns,
	min(coalesce(p.end_ts, f.end_ts), f.end_ts) - origin_ts AS end_ns,
	running_ns, runnable_ns, sleeping_ns + io_ns AS blocked_ns, exit_code, exit_signal
FROM focus f, process p JOIN process_summary USING (upid)
WHERE upid IN (SELECT upid FROM shown_thread JOIN thread USING (utid)) ORDER BY upid
