-- Blocked time, by what ended it.
SELECT wake_source AS source, sum(total_ns) * 1.0 / sum(sum(total_ns)) OVER () AS share,
	sum(total_ns) AS total_ns, sum(count) AS count, sum(total_ns) / sum(count) AS mean_ns,
	sqrt(max(sum(squares) - pow(sum(total_ns), 2) / sum(count), 0) / nullif(sum(count) - 1, 0)) AS stddev_ns,
	max(max_ns) AS max_ns
FROM wait_summary JOIN focus_thread USING (utid) GROUP BY 1 ORDER BY 3 DESC
