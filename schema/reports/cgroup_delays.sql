-- Who kept each cgroup's own threads off the CPUs: a quota, or the threads of a cgroup.
SELECT d.cgroup_id, c.name AS cgroup, cause, culprit_id, culprit.name AS culprit, held_ns,
	held_ns * 1.0 / sum(held_ns) OVER (PARTITION BY d.cgroup_id) AS share
FROM cgroup_delay d JOIN cgroup c USING (cgroup_id) JOIN focus USING (recording_id)
LEFT JOIN cgroup culprit ON culprit.cgroup_id = culprit_id
ORDER BY held_ns DESC, d.cgroup_id, culprit_id
