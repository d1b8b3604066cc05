-- The user's marks.
SELECT ts - origin_ts AS time_ns, substr(text, 1, 200) AS text FROM marker JOIN focus USING (recording_id)
WHERE kind = 'user' AND ts BETWEEN start_ts AND end_ts LIMIT 1000
