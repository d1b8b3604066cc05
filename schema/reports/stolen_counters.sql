-- The kernel's free counters, as shares of the wall time. Interrupts and steal are those of the
-- usable CPU that had most; pressure is the whole machine's. NULL is a counter that was not read.
WITH cpus AS (
	SELECT cpu, total(part * steal_ns) AS steal, total(part * (hardirq_ns + softirq_ns)) AS irq
	FROM (SELECT *, max(0.0, min(ts + dur, wall_end_ts) - max(ts, wall_start_ts)) * 1.0 / dur AS part
		FROM cpu_counter JOIN focus USING (recording_id) JOIN cpu USING (recording_id, cpu)
		WHERE usable)
	GROUP BY cpu),
stalls AS (
	SELECT sum(part * cpu_ns) AS cpu, sum(part * io_ns) AS io, sum(part * memory_ns) AS memory
	FROM (SELECT *, max(0.0, min(ts + dur, wall_end_ts) - max(ts, wall_start_ts)) * 1.0 / dur AS part
		FROM pressure JOIN focus USING (recording_id)))
SELECT coalesce((SELECT max(steal) FROM cpus), 0 * cpu) / wall_ns AS steal,
	coalesce((SELECT max(irq) FROM cpus), 0 * cpu) / wall_ns AS interrupts,
	cpu / wall_ns AS cpu_pressure, io / wall_ns AS io_pressure, memory / wall_ns AS memory_pressure,
	(SELECT value FROM recording_fact WHERE recording_id = focus.recording_id AND key = 'profile')
		AS profile
FROM focus, stalls
