-- What the diagnosis concluded.
SELECT verdict, subject, at_stake_ns, confidence, reason, remedy,
	EXISTS (SELECT 1 FROM sample WHERE utid IN focus_thread) AS has_stacks
FROM verdict JOIN focus USING (recording_id)
