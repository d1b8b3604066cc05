-- The threads of the focus, or with :all every thread, that were alive in the window.
SELECT max(coalesce(t.start_ts + 1, f.start_ts), f.start_ts), utid,
	utid = p.main_utid, parent.pid, coalesce(p.cmdline, p.label)
FROM focus f JOIN thread t USING (recording_id) JOIN process p USING (upid)
LEFT JOIN process parent ON parent.upid = p.parent_upid
WHERE (:all OR utid IN focus_thread) AND coalesce(t.start_ts, f.start_ts) <= f.end_ts
	AND coalesce(t.end_ts, f.end_ts) >= f.start_ts
ORDER BY utid
