-- The longest call that returned after :since_ts.
SELECT ts, ts + dur, printf('%s took %s in %s (%d)', function, duration(dur), label, tid)
FROM _call c JOIN thread USING (utid)
WHERE c.recording_id = :recording_id AND utid IN focus_thread AND ts + dur > :since_ts AND dur >= :least
ORDER BY dur DESC LIMIT 1
