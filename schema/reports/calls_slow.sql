-- The calls that took longer than :slower_than, the slowest first, with where their time went.
SELECT ts, ts - origin_ts AS time_ns, dur, c.utid, t.tid, function, args, result, caller,
	running_ns, runnable_ns, blocked_ns, unknown_ns,
	CASE max(running_ns, runnable_ns, blocked_ns, unknown_ns) WHEN running_ns THEN 'running'
		WHEN runnable_ns THEN 'queued' WHEN blocked_ns THEN 'blocked' ELSE 'unknown' END AS cause,
	blocked_on, site, waker_utid, w.label AS waker
FROM focus, call c JOIN thread t USING (utid) LEFT JOIN thread w ON w.utid = waker_utid
WHERE dur > :slower_than AND NOT is_recursive AND (:function IS NULL OR function GLOB :function OR function = :function)
	AND (:where IS NULL OR passes(:where, args, result))
ORDER BY dur DESC LIMIT :limit
