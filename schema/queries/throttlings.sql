-- Each reading of a quota's counters: whose it is (0 for the scope's), its time, the throttled time
-- that it adds, and whether the quota ran out since the one before.
SELECT cgroup_id, ts + dur, s.throttled_ns, s.throttled_ns OR throttled_periods
FROM cgroup_stat s JOIN cgroup USING (cgroup_id) WHERE recording_id = :recording_id
UNION ALL
SELECT 0, ts + dur, throttled_ns, throttled_ns OR throttled_periods
FROM cgroup_throttle WHERE recording_id = :recording_id
ORDER BY 2
