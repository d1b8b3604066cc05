-- The slowest calls, with where their time went.
SELECT ts - origin_ts AS time_ns, dur, utid, function, iif(:with_arguments, substr(args, 1, 200), NULL) AS args,
	iif(:with_arguments, substr(result, 1, 200), NULL) AS result, running_ns, runnable_ns, blocked_ns, blocked_on
FROM focus, call WHERE NOT is_recursive AND dur IS NOT NULL ORDER BY dur DESC LIMIT 500
