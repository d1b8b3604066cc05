-- What each interrupt, each kind of reclaim and the hypervisor took, over all CPUs.
SELECT kind, name, sum(count) AS count, sum(scope_ns) AS scope_ns, sum(total_ns) AS total_ns,
	max(max_ns) AS max_ns, min(busiest) AS busiest_cpu
FROM (SELECT *, first_value(cpu) OVER (PARTITION BY kind, name ORDER BY total_ns DESC, cpu) AS busiest
	FROM thief_summary JOIN focus USING (recording_id))
GROUP BY kind, name ORDER BY 4 DESC, 5 DESC, kind, name
