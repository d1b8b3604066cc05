-- The functions that :name fits, the best fit first: their whole name; their name as reports shorten
-- it, or but for its parameters; that with no namespace, or with none of what Node and Python add to
-- it; a glob; a part of it.
SELECT function, CASE
	WHEN function = :name THEN 1
	WHEN short_name(function) = :name OR instr(function, :name || '(') = 1 THEN 2
	WHEN is_function(function, :name) THEN 3
	WHEN function GLOB :name THEN 4
	WHEN instr(lower(function), lower(:name)) THEN 5 END AS fit
FROM function_summary JOIN focus USING (recording_id) WHERE fit
GROUP BY function ORDER BY fit, sum(total_running_ns) DESC, function
