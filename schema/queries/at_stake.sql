-- The time at stake, and whether more could hide in what is unknown; beside each finding's kind.
SELECT at_stake_ns, verdict.confidence = 'low', kind FROM verdict LEFT JOIN finding USING (recording_id)
WHERE recording_id = :recording_id
