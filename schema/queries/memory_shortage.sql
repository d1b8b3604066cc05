-- Between :from and :to, each main thread's major faults; and with no thread, the share of each
-- stretch in which tasks waited for memory.
SELECT utid, NULL, NULL, total(major_faults) FROM memory_sample
WHERE recording_id = :recording_id AND ts BETWEEN :from AND :to AND major_faults > 0 GROUP BY utid
UNION ALL
SELECT NULL, ts, ts + dur, 1.0 * memory_ns / dur FROM pressure
WHERE recording_id = :recording_id AND memory_ns > 0 AND ts < :to AND ts + dur > :from
