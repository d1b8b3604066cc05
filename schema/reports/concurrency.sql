-- Mean counts of threads over time.
SELECT ts, ts - origin_ts AS time_ns, dur, running, runnable, io, outside, unknown
FROM concurrency JOIN focus USING (recording_id) ORDER BY ts
