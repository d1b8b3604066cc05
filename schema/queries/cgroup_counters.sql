-- Adds the kernel's counters to cgroup_summary. A reading that the window cuts counts in proportion.
UPDATE cgroup_summary SET (periods, throttled_periods, throttled_ns) = (p, tp, ns) FROM (
	SELECT cgroup_id AS id, CAST(round(total(periods * share)) AS INTEGER) AS p,
		CAST(round(total(throttled_periods * share)) AS INTEGER) AS tp,
		CAST(round(total(throttled_ns * share)) AS INTEGER) AS ns
	FROM (SELECT s.*, iif(ts >= :from_ts AND ts + dur <= :to_ts, 1,
			max(min(ts + dur, :to_ts) - max(ts, :from_ts), 0) * 1.0 / dur) AS share
		FROM cgroup_stat s JOIN cgroup USING (cgroup_id) WHERE recording_id = :recording_id)
	GROUP BY 1)
WHERE cgroup_id = id
