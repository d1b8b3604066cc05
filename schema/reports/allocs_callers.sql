-- By caller: the blocks allocated in the window, those of them with no free, and all that was live
-- at :peak_ts, which is -1 if the peak is not known.
WITH frame AS MATERIALIZED (
	SELECT recording_id, start_ts, end_ts, NOT EXISTS (SELECT 1 FROM recording_fact r
		WHERE r.recording_id = f.recording_id AND key = 'alloc_missing') AS is_whole
	FROM focus f
), block AS (
	SELECT caller, size, dur, is_whole, a.ts >= f.start_ts AS is_new,
		a.ts <= :peak_ts AND (a.end_ts IS NULL OR a.end_ts > :peak_ts) AS is_at_peak
	FROM frame f JOIN allocation a USING (recording_id) WHERE utid IN focus_thread AND a.ts < f.end_ts
)
SELECT caller,
	iif(is_whole, sum(size * (is_new AND dur IS NULL)), NULL) AS unfreed_bytes,
	iif(is_whole, sum(is_new AND dur IS NULL), NULL) AS unfreed_blocks,
	iif(:peak_ts >= 0, sum(size * is_at_peak), NULL) AS at_peak_bytes,
	sum(size * is_new) AS bytes, sum(is_new) AS blocks,
	avg(dur) FILTER (WHERE is_new) AS mean_life_ns
FROM block WHERE is_new OR is_at_peak
GROUP BY caller ORDER BY unfreed_bytes DESC, at_peak_bytes DESC, bytes DESC, caller
