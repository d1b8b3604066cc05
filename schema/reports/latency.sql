-- Waits for a CPU over the whole scope.
SELECT kind, count, min_ns, mean_ns, p50_ns, p90_ns, p99_ns, p999_ns, max_ns, total_ns
FROM delay_summary JOIN focus USING (recording_id) WHERE utid IS NULL ORDER BY kind DESC
