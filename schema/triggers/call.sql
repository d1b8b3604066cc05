-- The longest call that returned after :since_ts.
SELECT ts, ts + dur, printf('%s took %s in %s (%d): running %s, queued %s, blocked %s', function, duration(dur), t.label, tid,
	duration(running_ns), duration(runnable_ns), duration(blocked_ns)), pid
FROM call JOIN thread t USING (utid) JOIN process USING (upid)
WHERE t.recording_id = :recording_id AND utid IN focus_thread AND ts + dur > :since_ts AND dur >= :least
ORDER BY dur DESC LIMIT 1
