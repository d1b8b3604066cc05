-- Each finding's kind, beside the time at stake, whether more could hide in what is unknown, and the longest stall.
SELECT at_stake_ns, verdict.confidence = 'low', kind,
	CASE WHEN subject != 'job' THEN (SELECT coalesce(max(dur), 0) FROM stall WHERE recording_id = :recording_id) END
FROM verdict LEFT JOIN finding USING (recording_id)
WHERE recording_id = :recording_id
