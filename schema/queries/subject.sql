-- Whether the recording has a scope, and whether its command ended of its own accord (timeout(1)
-- exits with 124, or 137, when its limit ended the command); whether it has timers' events;
-- whether it tells parents, as percept's own do; and whether every process of its scope ended.
SELECT EXISTS (SELECT 1 FROM recording_fact WHERE recording_id = :recording_id AND key = 'scoped'),
	EXISTS (SELECT 1 FROM main.recording JOIN main.process ON upid = command_upid
		WHERE recording.recording_id = :recording_id AND process.end_ts IS NOT NULL
			AND exit_signal IS NULL
			AND NOT (program IS 'timeout' AND coalesce(exit_code IN (124, 137), 0)))
		AND NOT EXISTS (SELECT 1 FROM recording_fact WHERE recording_id = :recording_id AND key = 'interrupted'),
	EXISTS (SELECT 1 FROM event_count WHERE recording_id = :recording_id
		AND name = 'hrtimer_expire_entry'),
	EXISTS (SELECT 1 FROM main.process WHERE recording_id = :recording_id AND parent_upid IS NOT NULL)
		OR EXISTS (SELECT 1 FROM recording_fact WHERE recording_id = :recording_id AND key = 'await_start'),
	NOT EXISTS (SELECT 1 FROM main.process WHERE recording_id = :recording_id AND in_scope AND end_ts IS NULL)
