-- Waits for a CPU, by power of two.
SELECT low_ns, high_ns, wakeups, preemptions, wakeups + preemptions AS count
FROM delay_histogram JOIN focus USING (recording_id) ORDER BY low_ns
