-- The longest stretch in which one thread was the only one to want a CPU, if that is 5% of the wall time.
-- Short breaks do not end a stretch, so one that has many of them does not count.
SELECT label, longest_ts - r.start_ts AS start_ns, longest_ns
FROM thread_alone JOIN thread t USING (utid) JOIN focus f USING (recording_id) JOIN recording r USING (recording_id)
WHERE utid IN focus_thread AND longest_ns >= 0.05 * wall_ns AND alone_ns >= 0.8 * longest_ns
	AND (SELECT count(*) FROM focus_thread) > 1
ORDER BY longest_ns DESC, utid LIMIT 1
