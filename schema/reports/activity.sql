-- What each of the :count busiest processes did over time.
WITH busiest AS (
	SELECT upid, running_ns FROM focus_process JOIN process_summary USING (upid)
	ORDER BY running_ns DESC, upid LIMIT :count)
SELECT upid, pid, label AS command, bucket, ts, dur, running, runnable, io
FROM busiest JOIN process USING (upid) JOIN process_activity USING (upid)
JOIN activity_bucket USING (recording_id, bucket)
ORDER BY running_ns DESC, upid, bucket
