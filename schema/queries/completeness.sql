-- Whether events were lost, and for how long on all CPUs together; whether the recording has wake-ups;
-- and whether it is percept's own, was made without root, or is damaged.
WITH fact AS (SELECT key FROM recording_fact WHERE recording_id = :recording_id)
SELECT (SELECT lost_events IS NOT 0 FROM recording WHERE recording_id = :recording_id),
	(SELECT total(dur) FROM gap WHERE recording_id = :recording_id AND cause = 'lost_events'),
	EXISTS (SELECT 1 FROM event_count WHERE recording_id = :recording_id
		AND name IN ('sched_waking', 'sched_wakeup')),
	'recorder' IN fact, 'scope_only' IN fact, 'damaged' IN fact
