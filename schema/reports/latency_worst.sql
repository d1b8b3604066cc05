-- The :worst longest waits for a CPU, and who held it. The table delay_cause has every holder.
SELECT ts, ts - origin_ts AS time_ns, dur, w.utid, t.tid, t.label AS thread, kind, wake_source,
	waker_utid, cpu, culprit_utid, c.tid AS culprit_tid, c.label AS culprit, held_ns,
	max(holders - (culprit_utid IS NOT NULL), 0) AS others,
	late_ns, slack_ns, late_ns + dur AS since_due_ns
FROM worst_delay w JOIN focus USING (recording_id) JOIN thread t ON t.utid = w.utid
LEFT JOIN thread c ON c.utid = culprit_utid
WHERE rank <= :worst ORDER BY rank
