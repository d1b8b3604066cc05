-- The 200 longest pauses.
SELECT ts - origin_ts AS time_ns, dur, utid FROM pause JOIN focus USING (recording_id) ORDER BY dur DESC LIMIT 200
