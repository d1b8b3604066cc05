-- What each CPU did during the wall time.
SELECT cpu, usable, scope_ns + outside_ns AS busy_ns, outside_ns, idle_ns, unknown_ns, offline_ns,
	idle_while_queued_ns, switches, migrations
FROM cpu_summary JOIN focus USING (recording_id) JOIN cpu USING (recording_id, cpu) ORDER BY cpu
