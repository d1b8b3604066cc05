-- Who holds up whom: blocked time, by the thread that waited and the thread or device that ended it.
-- A parent is meant to wait for its children, and a main thread for the others, so those come after
-- the other waits of at least 1% of the wall time. So do the sleeps and few long waits of a thread that has
-- next to no work, such as a runtime's helper, unless a busy one of its own name keeps it waiting; and all its waits for its main thread;
-- and those of a runtime's compilers and collectors.
SELECT w.utid, t.tid, t.label AS thread, k.utid AS waker_utid, k.tid AS waker_tid,
	coalesce(k.label, '(' || wake_source || ')') AS waker, wake_source AS source,
	sum(total_ns) AS total_ns, sum(count) AS count, sum(total_ns) / sum(count) AS mean_ns
FROM wait_summary w JOIN focus_thread USING (utid) JOIN thread t USING (utid) JOIN thread_summary s USING (utid)
LEFT JOIN thread k ON k.utid = coalesce(waker_utid, sender_utid) LEFT JOIN process kp ON kp.upid = k.upid
LEFT JOIN thread_summary ks ON ks.utid = k.utid
WHERE wake_source != 'unknown'
GROUP BY w.utid, k.utid, wake_source
ORDER BY coalesce(sum(count) <= 3 AND (kp.parent_upid = t.upid OR kp.main_utid = w.utid), 0)
	OR ((sum(count) < 16 OR wake_source = 'timer') AND s.running_ns * 20 < sum(total_ns) AND NOT coalesce(k.upid = t.upid AND kp.main_utid != k.utid AND t.name != kp.name
		AND rtrim(k.name, '0123456789') = rtrim(t.name, '0123456789') AND ks.running_ns * 20 > sum(total_ns), 0)
		AND t.tid != (SELECT pid FROM process p WHERE p.upid = t.upid))
	OR coalesce(kp.main_utid = k.utid AND k.upid = t.upid AND s.running_ns * 100 < sum(total_ns), 0)
	OR keeps_house(t.name) OR sum(total_ns) * 100 < (SELECT wall_ns FROM focus), 8 DESC, 1
