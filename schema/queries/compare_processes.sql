-- Each process, parents first, with what it is matched by, its lifetime and its CPU time.
SELECT p.upid, p.parent_upid, coalesce(p.program, p.label), coalesce(p.cmdline, p.label), p.label,
	iif(p.parent_upid IN focus_process, parent.program, ''),
	min(coalesce(p.end_ts, f.end_ts), f.end_ts) - max(coalesce(p.start_ts, f.start_ts), f.start_ts),
	running_ns, p.upid IS command_upid
FROM focus f JOIN recording USING (recording_id) JOIN process p USING (recording_id)
JOIN process_summary s ON s.upid = p.upid LEFT JOIN process parent ON parent.upid = p.parent_upid
WHERE f.recording_id = :recording_id AND p.upid IN focus_process ORDER BY p.upid
