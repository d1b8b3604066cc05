-- The recordings that :recording names, or all, with their wall time, the limits of their ids, and
-- whether they lack wakers, and samples in kernel mode.
SELECT r.recording_id, r.start_ts, r.end_ts, command_upid,
	coalesce(p.start_ts, r.start_ts), coalesce(p.end_ts, r.end_ts),
	utid_base, utid_limit, upid_limit, cpu_limit,
	EXISTS (SELECT 1 FROM recording_fact f WHERE f.recording_id = r.recording_id AND key IN ('scope_only', 'no_wakers')),
	EXISTS (SELECT 1 FROM recording_fact f WHERE f.recording_id = r.recording_id AND key = 'user_samples_only')
FROM recording r JOIN _extent USING (recording_id) LEFT JOIN process p ON upid = command_upid
WHERE :recording IS NULL OR :recording IN (CAST(r.recording_id AS TEXT), hostname)
ORDER BY 1
