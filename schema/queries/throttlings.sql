-- The stretches in which the scope may have been throttled.
SELECT ts, ts + dur FROM (
	SELECT ts, dur, throttled_ns OR throttled_periods
		OR lead(throttled_ns, 1, 0) OVER (ORDER BY ts) AS was_throttled
	FROM cgroup_throttle WHERE recording_id = :recording_id)
WHERE was_throttled ORDER BY ts
