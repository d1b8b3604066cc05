-- Blocked time, by where in the kernel it was spent. Needs --profile stacks.
SELECT site, function, sum(total_ns) * 1.0 / sum(sum(total_ns)) OVER () AS share,
	sum(total_ns) AS total_ns, sum(count) AS count, sum(total_ns) / sum(count) AS mean_ns,
	sqrt(max(sum(squares) - pow(sum(total_ns), 2) / sum(count), 0) / nullif(sum(count) - 1, 0)) AS stddev_ns,
	max(max_ns) AS max_ns
FROM focus f, wait_summary w JOIN focus_thread USING (utid)
LEFT JOIN wait_site s ON s.recording_id = f.recording_id AND s.site_id = w.site_id
WHERE f.recording_id IN (SELECT recording_id FROM wait_site)
GROUP BY 1, 2 ORDER BY 4 DESC
