-- The CPUs, and whether the scope may use them.
SELECT cpu, usable FROM cpu JOIN focus USING (recording_id) ORDER BY cpu
