-- The time with at least :least active threads and the CPUs nearly full: its length, its mean
-- count of active threads, and how much of it a thread spent in the queue.
SELECT sum(dur), sum((running + runnable) * 1.0 * dur) / sum(dur),
	sum(dur * 1.0 * runnable / (running + runnable))
FROM concurrency_level JOIN focus USING (recording_id)
WHERE recording_id = :recording_id AND running + runnable >= :least AND running >= 0.75 * usable_cpus
