-- Blocked time, by the user's stack and what was waited on. The stack runs outward from the user's
-- frame, or from the innermost if it has none; `callers` leaves out the runtime's frames, and
-- `callee` is the function of the runtime that the user's called. The order is that of wait_objects.sql.
WITH waited AS MATERIALIZED (
	SELECT stack_id, object_kind, object, operation, call, ts IS NOT NULL AS sampled, sum(dur) AS dur,
		sum(critical_ns) AS critical_ns, sum(waits) AS waits, max(max_ns) AS max_ns
	FROM stack_sample JOIN focus_thread USING (utid) WHERE state = 'blocked' GROUP BY 1, 2, 3, 4, 5, 6),
placed AS MATERIALIZED (
	SELECT s.stack_id, f.function, f.module, f.file, f.line, (
		SELECT group_concat(function, ' < ') FROM stack_frame c
		WHERE c.stack_id = s.stack_id AND c.depth > f.depth AND (NOT c.is_runtime OR user_depth IS NULL)
	) AS callers, f.is_runtime, s.is_cut,
	(SELECT function FROM stack_frame c WHERE c.stack_id = s.stack_id AND c.depth = user_depth - 1) AS callee
	FROM stack s CROSS JOIN stack_frame f
	ON f.stack_id = s.stack_id AND f.depth = coalesce(user_depth, leaf_depth)
	WHERE s.stack_id IN (SELECT stack_id FROM waited))
SELECT function, module, file, line, is_runtime, callers, callee, object_kind, object, operation, call, sampled,
	sum(dur) * 1.0 / sum(sum(dur)) OVER () AS share, sum(dur) AS total_ns,
	sum(critical_ns) AS critical_ns, sum(waits) AS count, sum(dur) / sum(waits) AS mean_ns,
	max(max_ns) AS max_ns, min(is_cut) AS is_cut
FROM waited LEFT JOIN placed USING (stack_id)
GROUP BY 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12
ORDER BY sum(waits) < 16 AND NOT total(critical_ns) AND is_runtime IS NOT 0, total_ns DESC, function, file, line, callers, object
