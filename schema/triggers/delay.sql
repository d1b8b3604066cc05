-- The longest wait for a CPU that ended after :since_ts. Each query here gives a start, an end, a sentence and a pid.
SELECT ts, ts + dur, printf('%s (%d) waited %s for a CPU', t.label, tid, duration(dur)), pid
FROM worst_delay w JOIN thread t USING (utid) JOIN process USING (upid)
WHERE w.recording_id = :recording_id AND ts + dur > :since_ts AND dur >= :least
ORDER BY dur DESC LIMIT 1
