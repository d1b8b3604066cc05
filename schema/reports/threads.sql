-- Each thread's time by state, its switches and its migrations.
SELECT utid, upid, tid, pid, t.label AS thread, t.name, running_ns, runnable_ns, sleeping_ns, io_ns,
	unknown_ns, voluntary, involuntary, migrations
FROM focus_thread JOIN thread_summary USING (utid) JOIN thread t USING (utid)
JOIN process USING (upid)
ORDER BY running_ns DESC, utid
