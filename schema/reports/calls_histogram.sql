-- Each function's durations, by power of two.
SELECT function, (1 << power) AS low_ns, (2 << power) AS high_ns, count(*) AS count
FROM (SELECT function, CAST(log2(dur + 0.5) AS INTEGER) AS power FROM call
	WHERE dur IS NOT NULL AND NOT is_recursive AND (:function IS NULL OR function GLOB :function OR function = :function)
	AND (:where IS NULL OR passes(:where, args, result)))
GROUP BY 1, power ORDER BY 1, power
