-- What the diagnosis concluded.
SELECT verdict, subject, at_stake_ns, confidence, reason, remedy FROM verdict JOIN focus USING (recording_id)
