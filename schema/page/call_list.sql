-- The 30,000 longest calls and spans. A call is no shorter than those within it, so it has its parent.
SELECT id, parent_id, ts - origin_ts AS time_ns, dur, utid, depth, function, is_recursive, substr(args, 1, 80) AS args,
	substr(result, 1, 80) AS result, running_ns, runnable_ns, blocked_ns, blocked_on
FROM focus, (SELECT * FROM call ORDER BY dur IS NOT NULL, dur DESC, id LIMIT 30000) ORDER BY ts, id
