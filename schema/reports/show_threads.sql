-- Its threads.
SELECT utid, tid, t.name AS thread, running_ns, runnable_ns, sleeping_ns, io_ns, delay_p99_ns
FROM thread t JOIN thread_summary USING (utid) WHERE upid = :upid AND :utid IN (0, utid)
ORDER BY running_ns DESC
