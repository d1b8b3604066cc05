-- A thread's totals. Every thread seen in the window has a row, in the scope or not.
CREATE TABLE thread_summary (
	utid INTEGER PRIMARY KEY, -- The thread.
	name TEXT, -- Its last name.
	running_ns INTEGER, -- On a CPU.
	runnable_ns INTEGER, -- Waiting for a CPU.
	sleeping_ns INTEGER, -- Blocked, other than for storage.
	io_ns INTEGER, -- In `D` waits for storage.
	unknown_ns INTEGER, -- In a state that the recording does not tell.
	voluntary INTEGER, -- Times that it blocked or exited, as `getrusage` counts.
	involuntary INTEGER, -- Times that it left a CPU while it could run.
	migrations INTEGER, -- Moves to another CPU.
	delay_count INTEGER, -- Whole waits for a CPU, after a wake-up or a preemption.
	delay_p50_ns INTEGER, -- Their median, within 1%.
	delay_p99_ns INTEGER, -- Their 99th percentile, within 1%.
	delay_max_ns INTEGER -- The longest.
);

-- A process's totals, over its threads. If only some of them are selected, over those.
CREATE TABLE process_summary (
	upid INTEGER PRIMARY KEY, -- The process.
	name TEXT, -- Its last name.
	running_ns INTEGER, -- On a CPU.
	runnable_ns INTEGER, -- Waiting for a CPU.
	sleeping_ns INTEGER, -- Blocked, other than for storage.
	io_ns INTEGER, -- In `D` waits for storage.
	unknown_ns INTEGER, -- In a state that the recording does not tell.
	voluntary INTEGER, -- Times that a thread blocked or exited.
	involuntary INTEGER, -- Times that a thread left a CPU while it could run.
	migrations INTEGER, -- Moves to another CPU.
	delay_count INTEGER, -- Whole waits for a CPU.
	delay_p50_ns INTEGER, -- Their median, within 1%.
	delay_p99_ns INTEGER, -- Their 99th percentile, within 1%.
	delay_max_ns INTEGER, -- The longest.
	threads INTEGER -- How many threads were added up.
);

-- The totals of the whole scope.
CREATE TABLE scope_summary (
	recording_id INTEGER PRIMARY KEY, -- The recording.
	running_ns INTEGER, -- On a CPU.
	runnable_ns INTEGER, -- Waiting for a CPU.
	sleeping_ns INTEGER, -- Blocked, other than for storage.
	io_ns INTEGER, -- In `D` waits for storage.
	unknown_ns INTEGER, -- In a state that the recording does not tell.
	voluntary INTEGER, -- Times that a thread blocked or exited.
	involuntary INTEGER, -- Times that a thread left a CPU while it could run.
	migrations INTEGER, -- Moves to another CPU.
	delay_count INTEGER, -- Whole waits for a CPU.
	delay_p50_ns INTEGER, -- Their median, within 1%.
	delay_p99_ns INTEGER, -- Their 99th percentile, within 1%.
	delay_max_ns INTEGER, -- The longest.
	threads INTEGER, -- How many threads were added up.
	delay_p90_ns INTEGER, -- The 90th percentile of the waits for a CPU, within 1%.
	delay_p999_ns INTEGER -- The 99.9th.
);
