-- The first process that failed after :since_ts.
SELECT end_ts, end_ts, printf('%s (%d) %s', label, pid,
	CASE WHEN exit_signal THEN 'was killed by signal ' || exit_signal ELSE 'exited with ' || exit_code END), pid
FROM process
WHERE recording_id = :recording_id AND upid IN focus_process AND end_ts > :since_ts AND (exit_code OR exit_signal)
ORDER BY end_ts LIMIT 1
