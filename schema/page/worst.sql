-- The longest waits for a CPU, and who held it.
SELECT ts - origin_ts AS time_ns, dur, w.utid, t.label AS thread, kind, cpu, culprit_utid, c.label AS culprit, held_ns
FROM worst_delay w JOIN focus USING (recording_id) JOIN thread t ON t.utid = w.utid
LEFT JOIN thread c ON c.utid = culprit_utid ORDER BY rank
