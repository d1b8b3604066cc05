-- The 20 costliest functions' durations, for each interval of :interval nanoseconds.
SELECT function, (ts - origin_ts) / :interval * :interval AS time_ns, :interval AS dur, count(*) AS count,
	sum(dur) AS total_ns, median(dur) AS p50_ns, percentile(dur, 90) AS p90_ns,
	percentile(dur, 99) AS p99_ns, max(dur) AS max_ns
FROM focus, call WHERE NOT is_recursive AND call.dur IS NOT NULL
	AND function IN (SELECT function FROM call GROUP BY 1 ORDER BY sum(dur) DESC LIMIT 20)
GROUP BY 1, 2 ORDER BY 1, 2
