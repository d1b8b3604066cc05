-- Where it blocked, and who or what woke it.
SELECT k.utid AS waker_utid, k.tid, coalesce(k.label, '(' || wake_source || ')') AS waker,
	wake_source AS source, site, function, sum(count) AS count, sum(total_ns) AS total_ns,
	max(max_ns) AS max_ns
FROM focus f, wait_summary w LEFT JOIN thread k ON k.utid = coalesce(waker_utid, sender_utid)
LEFT JOIN wait_site s ON s.recording_id = f.recording_id AND s.site_id = w.site_id
WHERE w.utid IN (SELECT utid FROM thread WHERE upid = :upid AND :utid IN (0, utid))
GROUP BY k.utid, wake_source, w.site_id ORDER BY total_ns DESC
