-- Blocked time that another program ended, by the two programs. It sums up many short processes.
SELECT p.program, kp.program AS waker_program, count(DISTINCT kp.upid) AS processes,
	sum(total_ns) AS total_ns, sum(count) AS count, sum(total_ns) / sum(count) AS mean_ns
FROM wait_summary w JOIN focus_thread USING (utid) JOIN thread t USING (utid) JOIN process p ON p.upid = t.upid
JOIN thread k ON k.utid = coalesce(waker_utid, sender_utid) JOIN process kp ON kp.upid = k.upid
WHERE kp.program != p.program
GROUP BY 1, 2 ORDER BY 4 DESC, 1, 2
