-- A function's total time, by the line that was running or that made a call.
WITH use AS MATERIALIZED (
	SELECT stack_id, min(depth), file, line FROM stack_frame WHERE function = :function GROUP BY stack_id)
SELECT use.file, use.line,
	sum(critical_ns) AS critical_ns, sum(running_ns) AS running_ns, sum(blocked_ns) AS blocked_ns
FROM use JOIN stack_summary USING (stack_id) JOIN stack USING (stack_id)
WHERE use.line AND recording_id IN (SELECT recording_id FROM focus)
GROUP BY 1, 2
ORDER BY CASE :by WHEN 'critical' THEN sum(critical_ns) WHEN 'running' THEN sum(running_ns)
	ELSE sum(blocked_ns) END DESC, sum(running_ns) DESC, sum(blocked_ns) DESC, 1, 2
