-- The threads that have 1% of the critical path, in processes where one is not the main thread.
WITH on_path AS (
	SELECT utid, tid, upid, t.label AS thread, tid <> pid AS is_other, sum(dur) AS dur,
		sum(dur) * 1.0 / sum(sum(dur)) OVER () AS share
	FROM path_summary JOIN focus USING (recording_id) LEFT JOIN thread t USING (utid)
	LEFT JOIN process USING (upid) GROUP BY utid
)
SELECT utid, tid, thread, dur, share FROM on_path
WHERE share >= 0.01 AND upid IN (SELECT upid FROM on_path WHERE is_other AND share >= 0.01)
ORDER BY dur DESC, utid
