-- Its threads.
SELECT utid, tid, t.name AS thread, running_ns, runnable_ns, sleeping_ns, io_ns, delay_p99_ns,
	t.start_ts - (SELECT origin_ts FROM focus) AS start_ns, t.end_ts - (SELECT origin_ts FROM focus) AS end_ns
FROM thread t JOIN thread_summary USING (utid) WHERE upid = :upid AND :utid IN (0, utid)
ORDER BY running_ns DESC
