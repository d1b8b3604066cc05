-- A diagnosis in one line: the first finding of :kind, or else about :pid, or else the top one.
SELECT coalesce(CASE rank WHEN 1 THEN 'Top finding' ELSE 'Finding ' || rank END || ', ' || kind || ': ' || rtrim(text, '.') || '.',
	'Cannot tell why: ' || reason || '.', 'No findings.')
FROM verdict v LEFT JOIN finding USING (recording_id) LEFT JOIN process USING (upid)
WHERE v.recording_id = :recording_id
ORDER BY kind IS NOT :kind, pid IS NOT :pid, rank LIMIT 1
