-- The first finding of :kind that lasted beyond :since_ts, from then on.
SELECT max(start_ts, :since_ts), end_ts, printf('%s, with %s at stake', kind, duration(cost_ns)),
	(SELECT pid FROM process p WHERE p.upid = finding.upid)
FROM finding
WHERE recording_id = :recording_id AND kind = :kind AND end_ts > :since_ts
ORDER BY rank LIMIT 1
