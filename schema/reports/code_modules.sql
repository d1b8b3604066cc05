-- The functions' own time, by program or library.
SELECT module, sum(critical_ns) AS critical_ns, sum(running_ns) AS running_ns,
	sum(system_ns) AS system_ns, sum(blocked_ns) AS blocked_ns,
	sum(iif(function GLOB '*+0x[0-9a-f]*', running_ns, 0)) AS stripped_ns
FROM function_summary JOIN focus USING (recording_id)
GROUP BY module HAVING sum(running_ns + blocked_ns)
ORDER BY CASE :by WHEN 'critical' THEN sum(critical_ns) WHEN 'running' THEN sum(running_ns)
	ELSE sum(blocked_ns) END DESC, 3 DESC, 1
