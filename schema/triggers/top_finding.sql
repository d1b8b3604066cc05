-- A diagnosis in one line.
SELECT coalesce('Top finding, ' || kind || ': ' || rtrim(text, '.') || '.', 'Cannot tell why: ' || reason || '.', 'No findings.')
FROM verdict LEFT JOIN finding USING (recording_id)
WHERE recording_id = :recording_id
ORDER BY rank LIMIT 1
