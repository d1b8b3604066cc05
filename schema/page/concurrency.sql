-- Mean counts of threads over time.
SELECT ts - origin_ts AS time_ns, dur, round(running, 3) AS running, round(runnable, 3) AS runnable,
	round(io, 3) AS io, round(outside, 3) AS outside
FROM concurrency JOIN focus USING (recording_id) ORDER BY ts
