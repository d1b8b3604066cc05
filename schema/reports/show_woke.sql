-- Whom it woke, and how long they had waited.
SELECT utid, tid, label AS thread, sum(count) AS count, sum(total_ns) AS total_ns
FROM wait_summary JOIN thread USING (utid)
WHERE coalesce(waker_utid, sender_utid) IN (SELECT utid FROM thread WHERE upid = :upid AND :utid IN (0, utid))
GROUP BY utid ORDER BY total_ns DESC
