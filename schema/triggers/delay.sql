-- The longest wait for a CPU that ended after :since_ts. Each query here gives a start, an end and a sentence.
SELECT ts, ts + dur, printf('%s (%d) waited %s for a CPU', label, tid, duration(dur))
FROM worst_delay w JOIN thread USING (utid)
WHERE w.recording_id = :recording_id AND ts + dur > :since_ts AND dur >= :least
ORDER BY dur DESC LIMIT 1
