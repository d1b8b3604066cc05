-- Of the quotas over the thread :utid, the one that held threads back longest from :start_ts to
-- :end_ts: its cgroup's path and name, and its CPUs. A file without cgroups tells only the scope's.
WITH RECURSIVE above (cgroup_id) AS (
	SELECT cgroup_id FROM thread JOIN process USING (upid) WHERE utid = :utid
	UNION SELECT cgroup_id FROM cgroup_stay WHERE utid = :utid
	UNION SELECT parent_id FROM cgroup JOIN above USING (cgroup_id)),
fact AS (SELECT key, value FROM recording_fact WHERE recording_id = :recording_id)
SELECT path, name, quota_cpus, total(s.throttled_ns)
FROM above JOIN cgroup USING (cgroup_id) JOIN cgroup_stat s USING (cgroup_id)
WHERE s.throttled_ns AND ts <= :end_ts AND ts + dur >= :start_ts GROUP BY cgroup_id
UNION ALL
SELECT (SELECT value FROM fact WHERE key = 'quota_cgroup'), NULL,
	(SELECT value FROM fact WHERE key = 'cpu_quota_ns') * 1.0 /
	(SELECT value FROM fact WHERE key = 'cpu_period_ns'), 0
ORDER BY 4 DESC LIMIT 1
