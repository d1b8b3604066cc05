-- The gaps, clipped to the window.
SELECT max(ts, start_ts), min(ts + dur, end_ts) - max(ts, start_ts), cause, cpu, lost_events
FROM gap JOIN focus USING (recording_id) WHERE ts < end_ts AND ts + dur > start_ts ORDER BY cpu, ts
