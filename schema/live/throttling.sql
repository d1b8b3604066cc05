-- The throttling that was read after :since_ts, for each cgroup that has a quota.
SELECT NULL, path, sum(throttled_periods), sum(s.throttled_ns)
FROM cgroup_stat s JOIN cgroup USING (cgroup_id)
WHERE recording_id = :recording_id AND ts + dur > :since_ts
GROUP BY path
