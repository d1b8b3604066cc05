-- One thread's samples in a window, after its last earlier one if that is blocked.
SELECT ts, period_ns, stack_id, object_id, call, operation, is_blocked, in_kernel, is_pausing
FROM sample
WHERE utid = :utid AND ts <= :to_ts AND ts >= coalesce((
	SELECT iif(is_blocked, ts, NULL) FROM sample WHERE utid = :utid AND ts < :from_ts
	ORDER BY ts DESC LIMIT 1), :from_ts)
ORDER BY ts, rowid
