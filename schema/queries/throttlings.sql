-- The stretches after :start_ts in which the scope may have been throttled, with the kernel's count
-- of that time so far.
SELECT ts, ts + dur, counted_ns FROM (
	SELECT ts, dur, throttled_ns OR throttled_periods
		OR lead(throttled_ns, 1, 0) OVER (ORDER BY ts) AS was_throttled,
		total(throttled_ns) OVER (ORDER BY ts ROWS BETWEEN UNBOUNDED PRECEDING AND 1 FOLLOWING) AS counted_ns
	FROM cgroup_throttle WHERE recording_id = :recording_id AND ts + dur > :start_ts)
WHERE was_throttled ORDER BY ts
