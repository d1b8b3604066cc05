-- Waits for a CPU, by the interval of :interval nanoseconds in which each began. These are exact.
SELECT (ts - origin_ts) / :interval * :interval AS time_ns, kind, count(*) AS count,
	min(dur) AS min_ns, CAST(avg(dur) AS INTEGER) AS mean_ns, median(dur) AS p50_ns,
	percentile(dur, 90) AS p90_ns, percentile(dur, 99) AS p99_ns,
	percentile(dur, 99.9) AS p999_ns, max(dur) AS max_ns
FROM focus, delay WHERE utid IN focus_thread GROUP BY 1, 2 ORDER BY 1, 2 DESC
