-- The longest stall that ended after :since_ts; with :kind, of a process that has such a finding.
SELECT ts, ts + dur, printf('%s (%d) stood still for %s (cause: %s)', label, pid, duration(dur), cause), pid
FROM stall s JOIN process USING (upid)
WHERE s.recording_id = :recording_id AND ts + dur > :since_ts AND dur >= :least
	AND (:kind IS NULL OR EXISTS (SELECT 1 FROM finding f
		WHERE f.recording_id = :recording_id AND kind = :kind AND ts < f.end_ts AND ts + dur > f.start_ts))
ORDER BY dur DESC LIMIT 1
