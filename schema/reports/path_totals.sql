-- The critical path by program and state.
SELECT coalesce(program, p.label, 'unknown') AS program, state, sum(dur) AS dur,
	sum(dur) * 1.0 / sum(sum(dur)) OVER () AS share, sum(steps) AS steps
FROM path_summary s JOIN focus USING (recording_id) LEFT JOIN thread USING (utid)
LEFT JOIN process p USING (upid) GROUP BY 1, 2 ORDER BY 3 DESC
