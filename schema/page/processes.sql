-- The processes. A life may reach beyond the window; NULL is beyond the recording.
SELECT upid, parent_upid, pid, p.label, coalesce(program, p.label) AS program, nullif(j.label, p.label) AS job, j.upid NOT NULL AS is_job,
	nullif(substr(cmdline, 1, :cmdline_length), p.label) AS cmdline, upid IN focus_process AS in_focus, main_utid,
	p.start_ts - origin_ts AS start_ns, p.end_ts - origin_ts AS end_ns, exit_code, exit_signal,
	iif(upid IN focus_process, (SELECT name FROM cgroup c WHERE c.cgroup_id = p.cgroup_id), NULL) AS cgroup, slack_ns
FROM focus f, process p LEFT JOIN job j USING (upid)
WHERE upid IN (SELECT upid FROM shown_thread JOIN thread USING (utid)) ORDER BY upid
