-- A time bucket's mean counts of threads, for the scope. At most 1,000 buckets tile the wall time.
CREATE TABLE concurrency (
	recording_id INTEGER, -- The recording.
	ts INTEGER, -- The bucket's start.
	dur INTEGER, -- Its length; the last may be shorter.
	running REAL, -- On a CPU.
	runnable REAL, -- Waiting for a CPU.
	io REAL, -- In `D` waits for storage.
	outside REAL, -- Threads beyond the scope that were on a CPU.
	unknown REAL, -- Threads of the scope in a state that is not known.
	unknown_cpus REAL -- CPUs of which it is not known what they ran.
);

-- Exact total wall time with so many of the scope's threads in each state.
CREATE TABLE concurrency_level (
	recording_id INTEGER, -- The recording.
	running INTEGER, -- On a CPU.
	runnable INTEGER, -- Waiting for a CPU.
	io INTEGER, -- In `D` waits for storage.
	unknown INTEGER, -- In a state that is not known.
	dur INTEGER -- The time at this level.
);

-- Exact total wall time at one level, for the scope.
CREATE VIEW concurrency_profile (
	recording_id, -- The recording.
	running, -- Threads known to be on a CPU.
	runnable, -- Threads known to be waiting for a CPU.
	dur -- The time at this level.
) AS
SELECT recording_id, running, runnable, sum(dur) FROM concurrency_level GROUP BY 1, 2, 3;
