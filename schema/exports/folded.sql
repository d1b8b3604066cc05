-- Each thread's time under its nearest 32 ancestors, its state and what it waited for.
WITH RECURSIVE climb (upid, above, stack, depth) AS (
	SELECT upid, parent_upid, replace(coalesce(program, label), ';', ':'), 0
	FROM focus_process JOIN process USING (upid)
	UNION ALL
	SELECT c.upid, p.parent_upid, replace(coalesce(program, label), ';', ':') || ';' || stack, depth + 1
	FROM climb c JOIN process p ON p.upid = c.above
	WHERE depth < 32 AND above IN focus_process),
ancestry AS (
	SELECT upid, stack FROM climb WHERE depth = 32 OR above IS NULL OR above NOT IN focus_process),
part (utid, state, dur) AS (
	SELECT utid, 'running', running_ns FROM thread_summary
	UNION ALL SELECT utid, 'queued', runnable_ns FROM thread_summary
	UNION ALL SELECT utid, 'unknown', unknown_ns FROM thread_summary
	UNION ALL
	SELECT utid, 'blocked;' || wake_source || coalesce(';' || replace(site, ';', ':'), ''), total_ns
	FROM focus f, wait_summary w
	LEFT JOIN wait_site s ON s.recording_id = f.recording_id AND s.site_id = w.site_id)
SELECT stack || iif(t.name != p.name, ';[' || replace(t.name, ';', ':') || ']', '') || ';' || state, sum(dur)
FROM part JOIN focus_thread USING (utid) JOIN thread t USING (utid) JOIN process p USING (upid)
JOIN ancestry USING (upid)
WHERE dur GROUP BY 1 ORDER BY 1
