-- The time of each stack, for each thread and each thing waited on. The critical path's time that is
-- in no thread's stack_sample comes last.
SELECT stack_id, coalesce(program, p.label), t.name, p.pid, t.tid, state, in_kernel, object_kind, object,
	call, sum(iif(state = 'running', dur, 0)), sum(iif(state = 'blocked', dur, 0)), sum(critical_ns),
	(SELECT is_cut FROM stack WHERE stack.stack_id = s.stack_id)
FROM stack_sample s JOIN focus_thread USING (utid) JOIN thread t USING (utid) JOIN process p USING (upid)
GROUP BY stack_id, utid, state, in_kernel, object_kind, object, call
UNION ALL
SELECT NULL, NULL, NULL, NULL, NULL, 'queued', NULL, NULL, NULL, NULL, 0, 0, critical_queued_ns, NULL
FROM code_summary JOIN focus USING (recording_id) WHERE critical_queued_ns
UNION ALL
SELECT NULL, NULL, NULL, NULL, NULL, 'unknown', NULL, NULL, NULL, NULL, 0, 0, rest_ns, NULL
FROM (SELECT critical_ns - critical_queued_ns - critical_running_ns - critical_blocked_ns AS rest_ns
	FROM code_summary JOIN focus USING (recording_id))
WHERE rest_ns
