-- The wall time that a replay of the scope predicts on so many CPUs, with nothing else running.
CREATE TABLE whatif (
	recording_id INTEGER, -- The recording.
	cpus INTEGER, -- The number of CPUs.
	estimate_ns INTEGER, -- With the CPUs shared fairly.
	lower_ns INTEGER, -- No schedule is faster, even if the work itself goes 1.25 times as fast.
	upper_ns INTEGER, -- None is slower that uses a CPU whenever there is work for it, even if the work takes 1.25 times as long.
	work_ns INTEGER, -- All CPU time.
	span_ns INTEGER, -- The longest chain of dependencies, with its waits for timers and devices.
	baseline_ns INTEGER -- The estimate on the CPUs that were usable, against which a gain is measured.
);
