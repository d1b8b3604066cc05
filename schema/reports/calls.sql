-- Each function's calls and durations. Of a recursion, the outermost call counts.
SELECT function, count(*) AS count, sum(dur) AS total_ns, min(dur) AS min_ns, avg(dur) AS mean_ns,
	max(dur) AS max_ns, stddev(dur) AS stddev_ns, percentile(dur, 25) AS p25_ns, median(dur) AS p50_ns,
	percentile(dur, 75) AS p75_ns, percentile(dur, 90) AS p90_ns, percentile(dur, 99) AS p99_ns,
	percentile(dur, 99.99) AS p9999_ns,
	sum(running_ns) AS running_ns, sum(runnable_ns) AS runnable_ns, sum(blocked_ns) AS blocked_ns,
	count(*) - count(dur) AS unfinished
FROM call WHERE NOT is_recursive AND (:function IS NULL OR function GLOB :function OR function = :function)
	AND (:where IS NULL OR passes(:where, args, result))
GROUP BY 1 ORDER BY total_ns DESC
