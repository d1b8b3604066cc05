-- Mean counts of threads over time. Active is running plus runnable, and with :with_io, in I/O too.
SELECT ts, ts - origin_ts AS time_ns, dur, running, runnable, io, outside, unknown,
	running + runnable + iif(:with_io, io, 0) AS active
FROM concurrency JOIN focus USING (recording_id) ORDER BY ts
