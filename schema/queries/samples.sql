-- The samples in a window, and each thread's last earlier one if that is blocked. They are stored in
-- time order, so the window is one range of rows, which is far quicker to read than each thread's.
WITH edge AS MATERIALIZED (
	SELECT (SELECT rowid FROM sample s WHERE s.utid = t.utid AND ts >= :from_ts ORDER BY ts, rowid LIMIT 1) AS first,
		(SELECT rowid FROM sample s WHERE s.utid = t.utid AND ts <= :to_ts ORDER BY ts DESC, rowid DESC LIMIT 1) AS last,
		(SELECT rowid FROM sample s WHERE s.utid = t.utid AND ts < :from_ts ORDER BY ts DESC, rowid DESC LIMIT 1) AS earlier
	FROM thread t WHERE recording_id = :recording_id AND EXISTS (SELECT 1 FROM sample s WHERE s.utid = t.utid))
SELECT ts, period_ns, stack_id, object_id, call, operation, is_blocked, in_kernel, is_pausing, utid
FROM sample WHERE rowid IN (SELECT earlier FROM edge) AND is_blocked
UNION ALL
SELECT ts, period_ns, stack_id, object_id, call, operation, is_blocked, in_kernel, is_pausing, utid
FROM sample NOT INDEXED
WHERE rowid BETWEEN (SELECT min(first) FROM edge) AND (SELECT max(last) FROM edge)
	AND ts BETWEEN :from_ts AND :to_ts
