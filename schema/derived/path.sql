-- The critical path's steps, packed. They are numbered from its end.
CREATE TABLE _path_chunk (
	recording_id INTEGER,
	number INTEGER,
	ts INTEGER,
	end_ts INTEGER,
	data BLOB,
	PRIMARY KEY (recording_id, number)
);

-- A thread's time on the critical path in one kind of state.
CREATE TABLE path_summary (
	recording_id INTEGER, -- The recording.
	utid INTEGER, -- The thread; NULL if it is not known.
	state TEXT, -- `running`, `queued`, `unknown`, or what it waited for: `timer`, `disk`, `network`, `irq`, `task`, or `blocked` if that is not known.
	dur INTEGER, -- The total.
	steps INTEGER -- In how many steps.
);

-- A stay of the critical path in one process; or several in a row, each under 1/200 of the path.
CREATE TABLE path_link (
	recording_id INTEGER, -- The recording.
	ts INTEGER, -- Its start.
	dur INTEGER, -- Its length.
	upid INTEGER, -- The process; of several, the one with most of the time, if one has.
	stays INTEGER, -- How many stays it holds.
	running_ns INTEGER, -- On a CPU.
	runnable_ns INTEGER, -- Waiting for a CPU.
	blocked_ns INTEGER, -- Waiting for something else.
	blocked_on TEXT, -- Mostly for this, as in `path_summary.state`.
	job_upid INTEGER, -- That process's job, as in `job.upid`.
	is_one_job INTEGER -- 1 if all of its stays are in that job.
);

-- A process, or a compiler's driver with all that it started, in the scope or on the critical path.
CREATE TABLE job (
	recording_id INTEGER, -- The recording.
	upid INTEGER PRIMARY KEY, -- Its first process.
	label TEXT, -- By what it reads or makes, such as `gcc big.c`; or else that process's label.
	start_ts INTEGER, -- Its start, within the wall time.
	end_ts INTEGER, -- Its end, likewise.
	running_ns INTEGER, -- On a CPU, within the scope.
	path_ns INTEGER, -- On the critical path.
	slack_ns INTEGER -- How much longer it could have taken without delaying the end; NULL if the end never waited for it, or if it is a stage that kept waiting for others.
);
