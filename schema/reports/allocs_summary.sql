-- The blocks allocated in the window, and how far the count of those never freed can be trusted.
-- :peak_ts is the highest of the live bytes, or -1 if that is not known.
WITH fact AS MATERIALIZED (
	SELECT max(value) FILTER (WHERE key = 'alloc_missing') AS missing,
		min(CAST(value AS INTEGER)) FILTER (WHERE key = 'alloc_stopped_ts') AS stopped_ts,
		max(CAST(value AS INTEGER)) FILTER (WHERE key = 'alloc_min_bytes') AS min_bytes
	FROM recording_fact JOIN focus USING (recording_id)
), block AS (
	SELECT size, dur, ended_by, a.ts >= f.start_ts AS is_new,
		a.ts <= :peak_ts AND (a.end_ts IS NULL OR a.end_ts > :peak_ts) AS is_at_peak,
		utid IN (SELECT utid FROM thread JOIN process p USING (upid) WHERE p.start_ts IS NULL
			AND upid NOT IN (SELECT upid FROM process_exec WHERE ts IS NOT NULL)) AS began_earlier
	FROM focus f JOIN allocation a USING (recording_id) WHERE utid IN focus_thread AND a.ts < f.end_ts
), total AS (
	SELECT coalesce(sum(is_new), 0) AS blocks, coalesce(sum(size * is_new), 0) AS bytes,
		coalesce(sum(size * is_at_peak), 0) AS peak_bytes,
		coalesce(sum(is_new AND dur IS NULL), 0) AS unfreed_blocks,
		coalesce(sum(size * (is_new AND dur IS NULL)), 0) AS unfreed_bytes,
		coalesce(max(is_new AND coalesce(ended_by, 'untraced') = 'untraced'), 0) AS may_be_freed,
		coalesce(max(began_earlier), 0) AS began_earlier
	FROM block
)
SELECT blocks, bytes,
	iif(:peak_ts >= 0, peak_bytes, NULL) AS peak_bytes,
	nullif(:peak_ts, -1) - origin_ts AS peak_time_ns,
	iif(missing IS NULL, unfreed_blocks, NULL) AS unfreed_blocks,
	iif(missing IS NULL, unfreed_bytes, NULL) AS unfreed_bytes,
	CASE WHEN missing IS NOT NULL THEN 'unknown'
		WHEN may_be_freed OR stopped_ts < end_ts THEN 'upper_bound'
		WHEN began_earlier THEN 'later_blocks' ELSE 'exact' END AS unfreed_basis,
	missing, iif(stopped_ts < end_ts OR may_be_freed, stopped_ts - origin_ts, NULL) AS stopped_ns,
	began_earlier, min_bytes
FROM total, fact, focus
