-- Live bytes in each of :buckets stretches of the wall time: at its end, and at their highest.
-- They are NULL where allocations are missing, or were no longer traced.
WITH RECURSIVE frame AS MATERIALIZED (
	SELECT recording_id, origin_ts, wall_start_ts AS start_ts, wall_end_ts AS end_ts,
		max((wall_ns + :buckets - 1) / :buckets, 1) AS width,
		(SELECT min(iif(key = 'alloc_missing', -1, CAST(value AS INTEGER))) FROM recording_fact r
			WHERE r.recording_id = f.recording_id
			AND key IN ('alloc_missing', 'alloc_stopped_ts')) AS known_until_ts
	FROM focus f
), bucket(ts) AS (
	SELECT start_ts FROM frame WHERE EXISTS (SELECT 1 FROM allocation a WHERE a.recording_id = frame.recording_id)
	UNION ALL SELECT ts + width FROM bucket, frame WHERE ts + width < end_ts
), block AS NOT MATERIALIZED (
	SELECT max(a.ts, f.start_ts) AS ts, iif(a.end_ts < f.end_ts, a.end_ts, NULL) AS end_ts, size
	FROM frame f JOIN allocation a USING (recording_id)
	WHERE utid IN focus_thread AND a.ts < f.end_ts AND (a.end_ts IS NULL OR a.end_ts > f.start_ts)
), change AS (
	SELECT ts, size AS bytes FROM block
	UNION ALL SELECT end_ts, -size FROM block WHERE end_ts IS NOT NULL
	UNION ALL SELECT ts, 0 FROM bucket
), level AS (
	SELECT ts, bytes, sum(bytes) OVER (ORDER BY ts) AS live FROM change
), highest AS (
	SELECT ts - (ts - start_ts) % width AS bucket_ts, max(live) AS peak, ts AS peak_ts, sum(bytes) AS growth
	FROM level, frame GROUP BY 1
)
SELECT bucket_ts AS ts, bucket_ts - origin_ts AS time_ns, min(width, end_ts - bucket_ts) AS dur,
	iif(known_until_ts < min(bucket_ts + width, end_ts), NULL, sum(growth) OVER (ORDER BY bucket_ts)) AS live_bytes,
	iif(known_until_ts <= bucket_ts, NULL, peak) AS peak_bytes,
	iif(known_until_ts <= bucket_ts, NULL, peak_ts) AS peak_ts
FROM highest, frame ORDER BY 1
