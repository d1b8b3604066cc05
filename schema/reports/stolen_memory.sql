-- Each process's largest resident size, its major faults, and when it was killed for want of memory.
SELECT upid, pid, p.label AS process, max(resident_bytes) AS peak_bytes,
	sum(major_faults) AS major_faults, min(killed_ts) - origin_ts AS oom_killed_ns
FROM (SELECT recording_id, ts, utid, resident_bytes, major_faults, NULL AS killed_ts FROM memory_sample
	UNION ALL SELECT recording_id, ts, utid, NULL, NULL, ts FROM oom_kill) m
JOIN focus f USING (recording_id) JOIN thread USING (utid) JOIN process p USING (upid)
WHERE ts BETWEEN f.start_ts AND f.end_ts AND upid IN focus_process
GROUP BY upid ORDER BY oom_killed_ns IS NULL, peak_bytes DESC, upid
