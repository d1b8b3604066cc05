-- A function's total time, by what called it. Of a recursion, the outermost call counts.
-- Between two of Python's functions, its interpreter is passed over.
WITH use AS MATERIALIZED (
	SELECT stack_id, max(depth) AS depth FROM stack_frame WHERE function = :function GROUP BY stack_id),
caller AS MATERIALIZED (
	SELECT f.* FROM use CROSS JOIN stack_frame f ON f.stack_id = use.stack_id AND f.depth = coalesce((
		SELECT min(depth) FROM stack_frame p WHERE :function GLOB 'py::*' AND p.stack_id = use.stack_id
			AND p.depth > use.depth AND p.function GLOB 'py::*'), use.depth + 1))
SELECT coalesce(c.function, iif(is_cut, '(the stack is cut)', '(the outermost frame)')) AS function,
	c.file, c.line, c.module,
	sum(critical_ns) AS critical_ns, sum(running_ns) AS running_ns, sum(blocked_ns) AS blocked_ns
FROM use JOIN stack_summary USING (stack_id) JOIN stack USING (stack_id)
LEFT JOIN caller c USING (stack_id)
WHERE recording_id IN (SELECT recording_id FROM focus)
GROUP BY 1, 2, 3, 4
ORDER BY CASE :by WHEN 'critical' THEN sum(critical_ns) WHEN 'running' THEN sum(running_ns)
	ELSE sum(blocked_ns) END DESC, sum(running_ns) DESC, sum(blocked_ns) DESC, 1, 2
