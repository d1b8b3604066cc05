-- Each cgroup's CPU time and queue time, with those below it. An ancestor that only repeats one
-- child's figures is left out, unless it has a quota.
SELECT cgroup_id, c.name AS cgroup, path, threads, running_ns,
	running_ns * 1.0 / nullif(wall_ns, 0) AS cpus, quota_cpus, runnable_ns, held_by_quota_ns,
	contended_ns, s.throttled_ns, throttled_periods * 1.0 / nullif(periods, 0) AS throttled_share
FROM cgroup_summary s JOIN cgroup c USING (cgroup_id) JOIN focus USING (recording_id)
WHERE quota_cpus IS NOT NULL OR (cgroup_id, threads, running_ns) NOT IN (
	SELECT parent_id, threads, running_ns FROM cgroup_summary JOIN cgroup USING (cgroup_id)
	WHERE parent_id IS NOT NULL)
ORDER BY running_ns DESC, cgroup_id
