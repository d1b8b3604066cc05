-- The window, in nanoseconds from the recording's start; and how much there is of what the page may cut.
SELECT origin_ts, f.start_ts - origin_ts AS start_ns, f.end_ts - origin_ts AS end_ns,
	wall_start_ts - origin_ts AS wall_start_ns, wall_end_ts - origin_ts AS wall_end_ns,
	f.start_ts > r.start_ts OR f.end_ts < r.end_ts AS is_window, kernel,
	iif((SELECT hides_arguments FROM _redaction), NULL, file_name(file)) AS file,
	(SELECT count(*) FROM call) AS calls, (SELECT count(*) FROM stack_sample WHERE ts NOT NULL) AS samples
FROM focus f JOIN recording r USING (recording_id)
