-- Each function's time, and as a row with no function, the time that has no stack.
WITH listed AS (
	SELECT function, module, file, is_runtime, is_start_up, user_caller,
		critical_ns, running_ns, user_ns, system_ns,
		pausing_ns, blocked_ns, running_samples, total_critical_ns, total_running_ns,
		total_user_ns, total_system_ns, total_blocked_ns, frame_critical_ns, frame_running_ns
	FROM function_summary JOIN focus USING (recording_id)
	UNION ALL
	SELECT NULL, NULL, NULL, NULL, NULL, NULL,
		critical_unnamed_ns, running_unnamed_ns, NULL, NULL,
		NULL, blocked_unnamed_ns, NULL, critical_unnamed_ns, running_unnamed_ns,
		NULL, NULL, blocked_unnamed_ns, critical_unnamed_ns, running_unnamed_ns
	FROM code_summary JOIN focus USING (recording_id)
	WHERE critical_unnamed_ns OR running_unnamed_ns OR blocked_unnamed_ns),
whole AS (
	SELECT CASE :by WHEN 'critical' THEN critical_ns WHEN 'running' THEN running_ns ELSE blocked_ns END AS ns
	FROM code_summary JOIN focus USING (recording_id))
SELECT function, module, file, is_runtime, is_start_up, user_caller,
	1.0 * CASE :by WHEN 'critical' THEN iif(:total, total_critical_ns, critical_ns)
		WHEN 'running' THEN iif(:total, total_running_ns, running_ns)
		ELSE iif(:total, total_blocked_ns, blocked_ns) END / whole.ns AS share,
	critical_ns, running_ns, user_ns, system_ns, pausing_ns, blocked_ns, running_samples,
	total_critical_ns, total_running_ns, total_user_ns, total_system_ns, total_blocked_ns,
	frame_critical_ns, frame_running_ns
FROM listed, whole
ORDER BY share DESC, iif(:total, total_running_ns, running_ns) DESC,
	iif(:total, total_blocked_ns, blocked_ns) DESC, running_ns + blocked_ns, function, module
