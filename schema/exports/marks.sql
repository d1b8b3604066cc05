-- The user's marks in the window.
SELECT ts, NULL, text, utid, nullif(lower(hex(data)), '') AS data
FROM marker JOIN focus USING (recording_id) WHERE kind = 'user' AND ts BETWEEN start_ts AND end_ts
