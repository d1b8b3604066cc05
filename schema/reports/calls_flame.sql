-- Stacks of calls, with the time spent in each and not in a traced call within it.
WITH RECURSIVE stack (id, stack, dur) AS (
	SELECT id, replace(coalesce(function, '?'), ';', ':'), dur FROM call
	WHERE parent_id IS NULL OR parent_id NOT IN (SELECT id FROM call)
	UNION ALL
	SELECT c.id, stack || ';' || replace(coalesce(function, '?'), ';', ':'), c.dur
	FROM stack s JOIN nested c ON c.parent_id = s.id),
nested AS MATERIALIZED (SELECT id, parent_id, function, dur FROM call WHERE parent_id IS NOT NULL),
within AS (SELECT parent_id AS id, sum(dur) AS dur FROM nested GROUP BY 1)
SELECT stack, sum(s.dur - coalesce(w.dur, 0)) AS self_ns, count(*) AS count
FROM stack s LEFT JOIN within w USING (id) WHERE s.dur IS NOT NULL GROUP BY 1 ORDER BY 1
