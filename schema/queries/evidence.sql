-- What the detectors know of the scope as a whole.
WITH ledger AS (SELECT bucket, core_ns FROM core_ledger WHERE recording_id = :recording_id)
SELECT running_ns, runnable_ns, behind_outside_ns, beside_idle_ns, beside_barred_ns,
	(SELECT core_ns FROM ledger WHERE bucket = 'throttled'),
	(SELECT core_ns FROM ledger WHERE bucket = 'serial'),
	(SELECT core_ns FROM ledger WHERE bucket = 'disk'),
	r.cpus, lost_events IS NOT 0,
	EXISTS (SELECT 1 FROM recording_fact WHERE recording_id = :recording_id AND key = 'scoped'),
	max(coalesce(unknown_ns * 1.0 / (running_ns + runnable_ns + sleeping_ns + io_ns + unknown_ns), 0),
		coalesce((SELECT total(unknown_ns) / total(scope_ns + outside_ns + idle_ns + unknown_ns)
			FROM cpu_summary WHERE recording_id = :recording_id AND unknown_ns < wall_ns), 0))
FROM scope_summary JOIN queue_summary USING (recording_id) JOIN recording r USING (recording_id)
JOIN focus USING (recording_id)
WHERE recording_id = :recording_id
