-- Blocked time, by what was waited on. With :function, only within that function. A runtime's
-- helpers are meant to be idle, so a few waits off the path with none of the user's code come last.
SELECT object_kind, object, operation, call, ts IS NOT NULL AS sampled,
	sum(dur) * 1.0 / sum(sum(dur)) OVER () AS share,
	sum(dur) AS total_ns, sum(critical_ns) AS critical_ns, sum(waits) AS count,
	sum(dur) / sum(waits) AS mean_ns, max(max_ns) AS max_ns
FROM stack_sample JOIN focus_thread USING (utid)
WHERE state = 'blocked'
	AND (:function IS NULL OR stack_id IN (SELECT stack_id FROM stack_frame WHERE function = :function))
GROUP BY 1, 2, 3, 4, 5 ORDER BY sum(waits) < 16 AND NOT total(critical_ns)
	AND NOT max(EXISTS (SELECT 1 FROM stack s WHERE s.stack_id = stack_sample.stack_id AND user_depth IS NOT NULL)),
	total_ns DESC, 1, 2, 3, 4
