-- Each thread's calls, in order.
SELECT id, parent_id, ts, ts - origin_ts AS time_ns, dur, utid, tid, depth, function, args, result
FROM focus, call JOIN thread USING (utid) WHERE (:function IS NULL OR function GLOB :function OR function = :function)
	AND (:where IS NULL OR passes(:where, args, result))
ORDER BY utid, id LIMIT :limit
