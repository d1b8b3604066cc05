-- Its children.
SELECT upid, pid, label AS command, p.start_ts - origin_ts AS start_ns, p.end_ts - p.start_ts AS dur,
	running_ns, exit_code, exit_signal
FROM focus, process p JOIN process_summary USING (upid) WHERE parent_upid = :upid
ORDER BY running_ns DESC
