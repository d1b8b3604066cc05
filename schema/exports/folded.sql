-- Each thread's time under its ancestry, its state and what it waited for. Very deep trees are cut.
WITH RECURSIVE member AS MATERIALIZED (
	SELECT upid, iif(parent_upid IN focus_process, parent_upid, NULL) AS parent_upid,
		replace(coalesce(program, label), ';', ':') AS frame
	FROM focus_process JOIN process USING (upid)),
ancestry (upid, stack, depth) AS (
	SELECT upid, frame, 1 FROM member WHERE parent_upid IS NULL
	UNION ALL
	SELECT m.upid, iif(depth < 64, stack || ';' || frame, stack), depth + 1
	FROM ancestry a JOIN member m ON m.parent_upid = a.upid),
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
