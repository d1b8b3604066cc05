-- Mean and peak counts of threads. Active is running plus runnable, and with :with_io, in I/O too.
SELECT wall_ns, usable_cpus AS cpus,
	sum(running * 1.0 * dur) / wall_ns AS mean_running, max(running) AS peak_running,
	sum((running + runnable + :with_io * io) * 1.0 * dur) / wall_ns AS mean_active,
	max(running + runnable + :with_io * io) AS peak_active,
	sum(io * 1.0 * dur) / wall_ns AS mean_io
FROM focus LEFT JOIN concurrency_level USING (recording_id)
