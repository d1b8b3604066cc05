-- The jobs off the critical path that the end waited for, the longest first. A shell that only
-- waits for its children is left to them.
SELECT j.start_ts - origin_ts AS time_ns, j.end_ts - j.start_ts AS dur, upid, pid, j.label AS job, running_ns, slack_ns
FROM job j JOIN focus USING (recording_id) JOIN process USING (upid)
WHERE path_ns = 0 AND slack_ns IS NOT NULL AND running_ns > 0
	AND (running_ns * 20 >= j.end_ts - j.start_ts OR upid NOT IN (
		SELECT parent_upid FROM job JOIN process USING (upid) WHERE parent_upid IS NOT NULL))
ORDER BY dur DESC, upid
