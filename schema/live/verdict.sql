-- What the live page says above its findings.
SELECT verdict, confidence, reason, wall_ns, end_ts
FROM verdict JOIN focus USING (recording_id)
