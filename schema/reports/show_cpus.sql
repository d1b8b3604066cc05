-- The CPUs that it ran on.
SELECT cpu, count(*) AS stays, sum(dur) AS running_ns, min(ts) - origin_ts AS first_ns,
	max(ts + dur) - origin_ts AS last_ns
FROM focus, sched WHERE utid IN (SELECT utid FROM thread WHERE upid = :upid AND :utid IN (0, utid))
GROUP BY cpu ORDER BY cpu
