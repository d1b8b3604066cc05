-- The stretches of the wall time that have one story each.
SELECT p.start_ts - origin_ts AS start_ns, p.end_ts - origin_ts AS end_ns, running, rank, label
FROM phase p JOIN focus USING (recording_id) ORDER BY p.start_ts
