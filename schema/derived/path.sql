-- The critical path, from its end to its start.
CREATE TABLE _path (
	recording_id INTEGER,
	ts INTEGER,
	dur INTEGER,
	utid INTEGER,
	state TEXT,
	wake_source TEXT
);

-- A step of the chain that bounds the wall time. The steps tile it, up to the end of the command, or of the selected process.
CREATE VIEW critical_path (
	recording_id, -- The recording.
	ts, -- The step's start.
	dur, -- Its length.
	utid, -- The thread that the rest was waiting for; NULL if that is not known.
	state, -- What it was doing, as in `thread_state`.
	wake_source -- What ended a blocked step: `timer`, `disk`, `network`, `irq`, `task` or `unknown`.
) AS
SELECT recording_id, ts, dur, utid, state, wake_source FROM _path ORDER BY rowid DESC;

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
	job_upid INTEGER -- That process's job, as in `job.upid`.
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
