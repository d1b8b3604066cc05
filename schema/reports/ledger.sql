-- Where usable CPUs x wall time went.
SELECT bucket, core_ns, core_ns * 1.0 / nullif(usable_cpus * wall_ns, 0) AS share
FROM core_ledger JOIN focus USING (recording_id)
