-- The ledger's unused time, in 200 stretches.
SELECT ts - origin_ts AS time_ns, dur, bucket, core_ns FROM _ledger_part JOIN focus USING (recording_id)
