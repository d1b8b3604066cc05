-- What the diagnosis concluded.
SELECT verdict, subject, at_stake_ns, confidence, reason, remedy,
	EXISTS (SELECT 1 FROM sample WHERE utid IN focus_thread) AS has_stacks,
	(SELECT min(max(coalesce(p.end_ts, wall_end_ts)), wall_end_ts) - max(min(coalesce(p.start_ts, 0)), wall_start_ts)
		FROM focus_process JOIN process p USING (upid) WHERE subject = 'job') AS job_ns,
	(SELECT label FROM process WHERE upid = daemon_upid) AS daemon, daemon_ns
FROM verdict JOIN focus USING (recording_id)
