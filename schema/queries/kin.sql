-- Numbers the groups of short-lived threads that have one program and one name, digits aside; and
-- the groups among those that have the same arguments too.
SELECT utid, dense_rank() OVER (ORDER BY exe, tid = pid, rtrim(t.name, '0123456789')),
	dense_rank() OVER (ORDER BY exe, tid = pid, rtrim(t.name, '0123456789'), cmdline)
FROM thread t JOIN process USING (upid)
WHERE t.recording_id = :recording_id AND t.end_ts - t.start_ts < :life_ns
