-- Whether the scope is every process, as it is when the recording was told of none.
SELECT count(*) FROM focus JOIN recording r USING (recording_id)
WHERE command_upid IS NULL
	AND NOT EXISTS (SELECT 1 FROM recording_fact WHERE recording_id = r.recording_id AND key = 'scoped')
