-- The threads, with their totals. shown_thread has the most active 10,000 of the scope, and 1,000 others.
SELECT utid, upid, tid, t.name, utid IN focus_thread AS in_focus, pool_utid,
	running_ns, runnable_ns, sleeping_ns, io_ns, unknown_ns
FROM shown_thread JOIN thread t USING (utid) JOIN thread_summary USING (utid) LEFT JOIN pool_member USING (utid)
ORDER BY utid
