-- The mean count of busy CPUs over time.
SELECT ts, ts - origin_ts AS time_ns, dur, running + outside AS active, unknown_cpus AS unknown
FROM concurrency JOIN focus USING (recording_id) ORDER BY ts
