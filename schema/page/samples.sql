-- The time that the samples stand for, as in stack_sample.
SELECT ts - origin_ts AS time_ns, dur, critical_ns, utid, is_blocked, stack_id, in_kernel, waits, object
FROM shown_sample, focus ORDER BY utid, ts
