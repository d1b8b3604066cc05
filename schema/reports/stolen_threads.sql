-- What was taken from each thread, and the thief that took most.
SELECT utid, tid, label AS thread, own_ns + hardirq_ns + softirq_ns + steal_ns AS running_ns, own_ns,
	hardirq_ns, softirq_ns, nullif(steal_ns, 0) AS steal_ns, nullif(reclaim_ns, 0) AS reclaim_ns,
	thief
FROM thread_stolen JOIN focus_thread USING (utid) JOIN thread USING (utid)
JOIN (SELECT utid, iif(kind = 'reclaim', name || ' reclaim', name) AS thief, max(total_ns)
	FROM thread_thief GROUP BY utid) USING (utid)
ORDER BY hardirq_ns + softirq_ns + thread_stolen.steal_ns + thread_stolen.reclaim_ns DESC, utid
