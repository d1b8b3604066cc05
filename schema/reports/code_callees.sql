-- A function's total time, by what it called. Of a recursion, the innermost call counts. The row
-- with no function is its own time, which includes the waits of which it is the user's frame.
-- Between two of Python's functions, its interpreter is passed over.
WITH use AS MATERIALIZED (
	SELECT stack_id, min(depth) AS depth FROM stack_frame WHERE function = :function GROUP BY stack_id),
callee AS MATERIALIZED (
	SELECT f.* FROM use CROSS JOIN stack_frame f ON f.stack_id = use.stack_id AND f.depth = coalesce((
		SELECT max(depth) FROM stack_frame p WHERE :function GLOB 'py::*' AND p.stack_id = use.stack_id
			AND p.depth < use.depth AND p.function GLOB 'py::*'), use.depth - 1)),
part AS (
	SELECT stack_id, use.depth = leaf_depth AS is_own, critical_ns - critical_blocked_ns AS critical_ns,
		running_ns, 0 AS blocked_ns, recording_id
	FROM use JOIN stack_summary USING (stack_id) JOIN stack USING (stack_id) WHERE running_ns
	UNION ALL
	SELECT stack_id, use.depth = coalesce(user_depth, leaf_depth), critical_blocked_ns, 0, blocked_ns, recording_id
	FROM use JOIN stack_summary USING (stack_id) JOIN stack USING (stack_id) WHERE blocked_ns)
SELECT c.function, c.module,
	sum(critical_ns) AS critical_ns, sum(running_ns) AS running_ns, sum(blocked_ns) AS blocked_ns
FROM part LEFT JOIN callee c ON c.stack_id = part.stack_id AND NOT is_own
WHERE recording_id IN (SELECT recording_id FROM focus)
GROUP BY 1, 2
ORDER BY CASE :by WHEN 'critical' THEN sum(critical_ns) WHEN 'running' THEN sum(running_ns)
	ELSE sum(blocked_ns) END DESC, sum(running_ns) DESC, sum(blocked_ns) DESC, 1, 2
