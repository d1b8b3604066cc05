-- A service's stalls, the longest first.
SELECT s.ts - origin_ts AS time_ns, s.ts, dur, cause, coalesce(t.label, p.label) AS culprit, short_name(function) AS function, s.upid, utid,
	waiter_utid, stack_id
FROM stall s JOIN focus USING (recording_id) LEFT JOIN thread t USING (utid) LEFT JOIN process p ON p.upid = t.upid
ORDER BY dur DESC, s.ts
