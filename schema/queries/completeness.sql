-- Whether events were lost, and whether the recording has wake-ups.
SELECT (SELECT lost_events IS NOT 0 FROM recording WHERE recording_id = :recording_id),
	EXISTS (SELECT 1 FROM event_count WHERE recording_id = :recording_id
		AND name IN ('sched_waking', 'sched_wakeup'))
