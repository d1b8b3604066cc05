-- The share of wall time at each count of active threads.
SELECT running + runnable + :with_io * io AS active, sum(dur) AS dur,
	sum(dur) * 1.0 / wall_ns AS share, sum(running * 1.0 * dur) / sum(dur) AS mean_running
FROM concurrency_level JOIN focus USING (recording_id) GROUP BY 1 ORDER BY 1
