-- The first CPUs' load over time. The table cpu_activity has it for all.
SELECT cpu, bucket, busy, unknown FROM _cpu_strip JOIN focus USING (recording_id) ORDER BY cpu, bucket
