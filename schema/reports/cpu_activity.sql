-- Each CPU's load over time.
SELECT cpu, bucket, ts, dur, busy, unknown
FROM cpu_activity JOIN focus USING (recording_id) JOIN activity_bucket USING (recording_id, bucket)
ORDER BY cpu, bucket
