-- The ledger's buckets as wall time.
SELECT bucket, '', core_ns * 1.0 / usable_cpus, 1
FROM core_ledger JOIN focus USING (recording_id) WHERE recording_id = :recording_id
