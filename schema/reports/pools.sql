-- A service's pools that did anything, the busiest first.
SELECT o.name, pid, threads, running_ns, runnable_ns, obstructed_ns, idle_ns, unknown_ns,
	CASE WHEN 10 * doubtful_ns <= running_ns + runnable_ns + obstructed_ns + idle_ns THEN
		idle_ns * 1.0 / (running_ns + runnable_ns + obstructed_ns + idle_ns + unknown_ns) END AS headroom,
	upid, utid, obstruction, delay_p99_ns, delay_max_ns, entry,
	(SELECT tid FROM thread t WHERE t.utid = o.utid) AS tid
FROM pool o JOIN focus USING (recording_id) JOIN process USING (upid)
WHERE running_ns + runnable_ns > 0 ORDER BY running_ns + runnable_ns + obstructed_ns DESC, utid
