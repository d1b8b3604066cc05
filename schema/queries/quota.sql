-- The CPU quota of the scope's cgroup, in CPUs, and its period; NULL if it has none.
SELECT nullif(sum(value * (key = 'cpu_quota_ns')), 0) * 1.0 / sum(value * (key = 'cpu_period_ns')),
	sum(value * (key = 'cpu_period_ns'))
FROM recording_fact WHERE recording_id = :recording_id
