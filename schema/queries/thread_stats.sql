-- The scope's threads and their totals, for the detectors; by process, parents first.
SELECT utid, upid, parent_upid, tid, utid = main_utid, t.label, t.name, coalesce(program, p.label),
	p.start_ts IS NOT NULL,
	max(coalesce(t.start_ts, wall_start_ts), wall_start_ts), min(coalesce(t.end_ts, wall_end_ts), wall_end_ts),
	running_ns, runnable_ns, io_ns, alone_ns, longest_ts, longest_ns
FROM focus f, focus_thread JOIN thread t USING (utid) JOIN process p USING (upid)
JOIN thread_summary USING (utid) LEFT JOIN thread_alone USING (utid)
WHERE f.recording_id = :recording_id AND t.recording_id = :recording_id ORDER BY upid, utid
