-- The threads that have 1% of the critical path, if a tenth of it is in others than main ones.
WITH on_path AS (
	SELECT utid, tid, t.label AS thread, tid <> pid AS is_other, sum(dur) AS dur,
		sum(dur) * 1.0 / sum(sum(dur)) OVER () AS share
	FROM path_summary JOIN focus USING (recording_id) LEFT JOIN thread t USING (utid)
	LEFT JOIN process USING (upid) GROUP BY utid
)
SELECT utid, tid, thread, dur, share FROM on_path
WHERE share >= 0.01 AND utid IS NOT NULL AND (SELECT total(share) FROM on_path WHERE is_other) >= 0.1
ORDER BY dur DESC, utid
