-- The scope's threads, if its quota ever ran out.
SELECT utid FROM (SELECT 1 FROM cgroup_throttle
	WHERE recording_id = :recording_id AND (throttled_ns OR throttled_periods) LIMIT 1)
CROSS JOIN thread WHERE recording_id = :recording_id AND in_scope
