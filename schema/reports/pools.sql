-- A service's pools that did anything, the busiest first.
SELECT o.name, pid, threads, running_ns, runnable_ns, obstructed_ns, idle_ns, unknown_ns,
	idle_ns * 1.0 / (running_ns + runnable_ns + obstructed_ns + idle_ns + unknown_ns) AS headroom, upid, utid,
	obstruction, delay_p99_ns, delay_max_ns
FROM pool o JOIN focus USING (recording_id) JOIN process USING (upid)
WHERE running_ns + runnable_ns > 0 ORDER BY running_ns + runnable_ns + obstructed_ns DESC, utid
