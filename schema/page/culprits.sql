-- Each finding's times, and the threads that it is charged to, the most first.
SELECT rank, f.start_ts - origin_ts AS start_ns, f.end_ts - origin_ts AS end_ns,
	(SELECT json_group_array(utid) FROM (SELECT utid FROM blame b
		WHERE b.recording_id = f.recording_id AND b.rank = f.rank AND utid NOT NULL
		GROUP BY utid ORDER BY sum(core_ns) DESC LIMIT 64)) AS utids
FROM finding f JOIN focus USING (recording_id)
