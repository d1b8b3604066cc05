-- The critical path.
SELECT ts - (SELECT origin_ts FROM focus) AS time_ns, dur, utid FROM critical_path
