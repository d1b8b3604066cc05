-- The stalls that ended after :since_ts, by program and cgroup.
SELECT coalesce(program, '(unknown)'), coalesce(path, '(unknown)'), count(*), sum(dur)
FROM stall s JOIN process USING (upid) LEFT JOIN cgroup USING (cgroup_id)
WHERE s.recording_id = :recording_id AND ts + dur > :since_ts
GROUP BY 1, 2
