-- The stretches of the wall time that have one story each.
SELECT p.start_ts, p.end_ts, running, kind, rank, utid, label
FROM phase p JOIN focus USING (recording_id) ORDER BY p.start_ts
