-- Each thread's time from its timer's deadline until it ran, the one with the longest first.
SELECT utid, tid, label AS thread, name, count, mean_ns, p50_ns, p99_ns, max_ns, worst_late_ns,
	worst_queue_ns, worst_ts, late_ns, slack_ns, queue_ns
FROM timer_summary JOIN focus USING (recording_id) JOIN thread USING (utid)
ORDER BY max_ns DESC, utid
