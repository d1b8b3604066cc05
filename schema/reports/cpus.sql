-- What each CPU did during the wall time. Its load is the mean number of threads on it or queued for
-- it, and its imbalance is that less the usable CPUs' mean.
WITH loads AS (
	SELECT *, 1.0 * queued_ns / wall_ns AS queue_length,
		1.0 * (scope_ns + outside_ns + queued_ns) / wall_ns AS load
	FROM cpu_summary JOIN focus USING (recording_id) JOIN cpu USING (recording_id, cpu)),
stolen AS (
	SELECT cpu, sum(total_ns) FILTER (WHERE kind IN ('hardirq', 'vector', 'softirq', 'loopback')) AS irq_ns,
		sum(total_ns) FILTER (WHERE kind = 'steal') AS steal_ns
	FROM thief_summary JOIN focus USING (recording_id) GROUP BY cpu)
SELECT cpu, usable, scope_ns + outside_ns AS busy_ns, outside_ns, idle_ns, unknown_ns, offline_ns,
	idle_while_queued_ns, switches, migrations, queue_length, max_queued,
	iif(usable, load - (SELECT avg(load) FROM loads WHERE usable), NULL) AS imbalance, irq_ns, steal_ns
FROM loads LEFT JOIN stolen USING (cpu) ORDER BY cpu
