-- Each thread's time by state, its switches and its migrations. Ten samples or more split its CPU
-- time into user and system time.
SELECT utid, upid, tid, pid, t.label AS thread, t.name, running_ns, runnable_ns, sleeping_ns, io_ns,
	unknown_ns, voluntary, involuntary, migrations,
	running_ns - CAST(running_ns * system_share AS INTEGER) AS user_ns,
	CAST(running_ns * system_share AS INTEGER) AS system_ns,
	nullif(hardirq_ns + softirq_ns, 0) AS irq_ns, nullif(steal_ns, 0) AS steal_ns,
	coalesce(own_ns, running_ns) AS own_ns
FROM focus_thread JOIN thread_summary USING (utid) JOIN thread t USING (utid)
JOIN process USING (upid) LEFT JOIN thread_stolen USING (utid)
LEFT JOIN (SELECT utid, 1.0 * system_ns / (user_ns + system_ns) AS system_share FROM thread_mode
	WHERE samples >= 10) USING (utid)
ORDER BY running_ns DESC, utid
