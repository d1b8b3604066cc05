-- Calls by the value of :by, which is args, argN, result, caller or thread.
SELECT function,
	CASE :by WHEN 'args' THEN args WHEN 'result' THEN arg(result, 1) WHEN 'caller' THEN caller
		WHEN 'thread' THEN (SELECT tid FROM thread WHERE utid = call.utid)
		ELSE arg(args, CAST(substr(:by, 4) AS INTEGER)) END AS value,
	count(*) AS count, sum(dur) AS total_ns, avg(dur) AS mean_ns, max(dur) AS max_ns
FROM call WHERE NOT is_recursive AND (:function IS NULL OR function GLOB :function OR function = :function)
	AND (:where IS NULL OR passes(:where, args, result))
GROUP BY 1, 2 ORDER BY count DESC, 1, 2
