-- Blocked time, by what was waited on. With :function, only within that function. A runtime's
-- helpers are meant to be idle, so a few waits off the path with none of the user's code come last.
-- `callee` is the function of the runtime that the user's called, if that is always the same.
WITH waited AS MATERIALIZED (
	SELECT stack_id, object_kind, object, operation, call, ts IS NOT NULL AS sampled, sum(dur) AS dur,
		sum(critical_ns) AS critical_ns, sum(waits) AS waits, max(max_ns) AS max_ns
	FROM stack_sample JOIN focus_thread USING (utid)
	WHERE state = 'blocked'
		AND (:function IS NULL OR stack_id IN (SELECT stack_id FROM stack_frame WHERE function = :function))
	GROUP BY 1, 2, 3, 4, 5, 6),
placed AS MATERIALIZED (
	SELECT s.stack_id, user_depth,
		(SELECT function FROM stack_frame c WHERE c.stack_id = s.stack_id AND c.depth = user_depth - 1) AS called
	FROM stack s WHERE s.stack_id IN (SELECT stack_id FROM waited))
SELECT object_kind, object, operation, call, sampled,
	sum(dur) * 1.0 / sum(sum(dur)) OVER () AS share,
	sum(dur) AS total_ns, sum(critical_ns) AS critical_ns, sum(waits) AS count,
	sum(dur) / sum(waits) AS mean_ns, max(max_ns) AS max_ns,
	iif(min(called) = max(called), min(called), NULL) AS callee
FROM waited LEFT JOIN placed USING (stack_id)
GROUP BY 1, 2, 3, 4, 5 ORDER BY sum(waits) < 16 AND NOT total(critical_ns) AND NOT count(user_depth),
	total_ns DESC, 1, 2, 3, 4
