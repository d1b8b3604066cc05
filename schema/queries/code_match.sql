-- The functions that :name fits, the best fit first: their whole name; their name but for its
-- parameters or its namespace; a glob.
SELECT function, CASE
	WHEN function = :name THEN 1
	WHEN instr(function, :name || '(') = 1 THEN 2
	WHEN substr(function, -length(:name) - 2) = '::' || :name
		OR substr(function, -length(:name) - 1) = '.' || :name
		OR instr(substr(function, 1, instr(function, '(')), '::' || :name || '(') THEN 3
	WHEN function GLOB :name THEN 4
	WHEN instr(lower(function), lower(:name)) THEN 5 END AS fit
FROM function_summary JOIN focus USING (recording_id) WHERE fit
GROUP BY function ORDER BY fit, sum(total_running_ns) DESC, function
