-- Each thread's waits for a CPU, the one that waited most first.
SELECT utid, tid, label AS thread, name, kind, count, min_ns, mean_ns, p50_ns, p90_ns, p99_ns, p999_ns,
	max_ns, total_ns
FROM delay_summary JOIN focus USING (recording_id) JOIN thread USING (utid)
ORDER BY total_ns DESC, utid
