-- The figures that gates test, in the order of enum metric; then whether part of the story is missing.
SELECT wall_ns, running_ns, runnable_ns,
	(SELECT sum(running * 1.0 * dur) FROM concurrency_level WHERE recording_id = :recording_id) / nullif(wall_ns, 0),
	delay_p50_ns, delay_p90_ns, delay_p99_ns, delay_p999_ns, delay_max_ns, failed, processes, voluntary + involuntary,
	(SELECT max(dur) FROM _call c WHERE c.recording_id = :recording_id AND utid IN focus_thread
		AND ts BETWEEN focus.start_ts AND focus.end_ts),
	unknown_exits,
	lost_events IS NOT 0 OR stop_reason IS 'unfinished'
		OR unknown_ns > 0.05 * (running_ns + runnable_ns + sleeping_ns + io_ns + unknown_ns)
		OR (command_upid IS NOT NULL AND (SELECT end_ts FROM process WHERE upid = command_upid) IS NULL)
FROM focus JOIN recording USING (recording_id) JOIN scope_summary USING (recording_id),
	(SELECT count(*) AS processes,
		count(*) FILTER (WHERE p.end_ts <= f.end_ts AND (exit_code OR exit_signal)) AS failed,
		count(*) FILTER (WHERE p.end_ts <= f.end_ts AND NOT is_kernel
			AND exit_code IS NULL AND exit_signal IS NULL) AS unknown_exits
	FROM focus f JOIN process p USING (recording_id)
	WHERE recording_id = :recording_id AND upid IN focus_process)
WHERE recording_id = :recording_id
