-- A span for each call, in the columns of otlp_processes.sql. One with no return has no length.
SELECT id * 2 + 1,
	iif(EXISTS (SELECT 1 FROM _call_time WHERE id = c.parent_id), parent_id * 2 + 1, upid * 2), function,
	ts, ts + coalesce(dur, 0), NULL,
	function AS "code.function.name", tid AS "thread.id", name AS "thread.name",
	args AS "percept.args", result AS "percept.result", caller AS "percept.caller",
	iif(dur IS NULL, 1, NULL) AS "percept.unfinished",
	running_ns AS "percept.running_ns", runnable_ns AS "percept.runnable_ns",
	blocked_ns AS "percept.blocked_ns", blocked_on AS "percept.blocked_on"
FROM call c JOIN focus_thread USING (utid) JOIN thread USING (utid)
