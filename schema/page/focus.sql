-- The window, in nanoseconds from the recording's start.
SELECT f.start_ts - origin_ts AS start_ns, f.end_ts - origin_ts AS end_ns,
	wall_start_ts - origin_ts AS wall_start_ns, wall_end_ts - origin_ts AS wall_end_ns, kernel
FROM focus f JOIN recording USING (recording_id)
