-- The predicted wall time on other numbers of CPUs.
SELECT cpus, estimate_ns, lower_ns, upper_ns, work_ns, span_ns, baseline_ns FROM whatif JOIN focus USING (recording_id)
