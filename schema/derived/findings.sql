-- What a diagnosis concluded. docs/findings.md has the method.
CREATE TABLE verdict (
	recording_id INTEGER, -- The recording.
	subject TEXT, -- `job`, which ends; `service`, which waits for work; or `machine`, whose processes are each judged as a service.
	verdict TEXT, -- `findings`, `healthy` or `cannot_tell`.
	at_stake_ns INTEGER, -- The sum of the findings' costs, up to the wall time; NULL for `cannot_tell`.
	confidence TEXT, -- `high`; `medium` or `low` if part of the recording is unknown.
	reason TEXT, -- For `cannot_tell`: what is missing.
	remedy TEXT, -- And what to record next time.
	daemon_upid INTEGER, -- A process beyond the scope that worked for the job, such as a compiler cache; or NULL.
	daemon_ns INTEGER -- Its CPU time and its children's, while the job waited for it.
);

-- Something that held the scope up, and that is worth mending.
CREATE TABLE finding (
	recording_id INTEGER, -- The recording.
	rank INTEGER, -- From 1, the most wall time at stake.
	kind TEXT, -- `serial`, `straggler`, `pipeline_bottleneck`, `lock_contention`, `job_limit`, `fork_storm`, `io_bound`, `sleep_polling`, `external_wait`, `device_wait`, `starved`, `throttled`, `pinned`, `spinning`, `interrupted`, `steal`, `memory_bound`, `oversubscribed`, `saturated`, `stall` or `pause`.
	cost_ns INTEGER, -- The wall time that a cure would gain; for a service, how long it was held back.
	upid INTEGER, -- The culprit's process.
	utid INTEGER, -- The culprit.
	text TEXT, -- What happened, in a sentence.
	suggestion TEXT, -- What to try.
	evidence TEXT, -- The command that shows it, with FILE for the recording.
	confidence TEXT, -- As in `verdict`; but `high` if a job's finding costs ten times what is unknown.
	start_ts INTEGER, -- When it began.
	end_ts INTEGER, -- When it ended.
	job TEXT, -- The job that the culprit is a part of, if that is a compiler's.
	function TEXT, -- With stacks: the function that has most of it, outside the C library and the language's runtime. For a lock, where threads waited. NULL if none has a fifth.
	file TEXT, -- That function's source file.
	line INTEGER, -- Its line with the most.
	object TEXT -- What most of the waits were for: a lock's symbol or address, a path or a peer. For `throttled`, the path of the cgroup with the quota.
);

-- A share of usable CPUs x wall time. The buckets sum exactly to the whole.
CREATE TABLE core_ledger (
	recording_id INTEGER, -- The recording.
	bucket TEXT, -- `used`, `outside`, `idle_while_queued`, `throttled`, `serial`, `disk`, `timer`, `network`, `outside_process` or `unknown`; `offline` and `device` if there is any.
	core_ns INTEGER -- CPUs x time.
);

-- The ledger's unused time, in the stretches of `blame`. A service's lull counts where it ends.
CREATE TABLE _ledger_part (
	recording_id INTEGER,
	ts INTEGER,
	dur INTEGER,
	bucket TEXT,
	core_ns INTEGER
);

-- CPU time that the scope could have used and did not, and its cause. The rows sum exactly to the ledger without `used` and `offline`.
CREATE TABLE blame (
	recording_id INTEGER, -- The recording.
	ts INTEGER, -- The start of one of 200 equal stretches of the wall time.
	dur INTEGER, -- Its length.
	core_ns INTEGER, -- CPUs x time, within that stretch.
	kind TEXT, -- As in `finding`; or `idle` for a service that waits for work and for a selected job that is not alive, or `unknown`.
	utid INTEGER, -- The culprit.
	rank INTEGER -- The finding that has this row, if one has.
);

-- A stretch of the wall time with one story. The phases tile it.
CREATE TABLE phase (
	recording_id INTEGER, -- The recording.
	start_ts INTEGER, -- Its start.
	end_ts INTEGER, -- Its end.
	running REAL, -- The mean number of the scope's threads on a CPU.
	kind TEXT, -- Of the finding that held it up; NULL if none did.
	utid INTEGER, -- That finding's culprit there, or else the thread that a job's critical path was mostly on.
	label TEXT, -- A short name for that thread and its like.
	rank INTEGER -- Of the finding.
);

-- A stretch of 20 ms or more in which a pool of a service had work in hand and completed none. The longest 200 are kept.
CREATE TABLE stall (
	recording_id INTEGER, -- The recording.
	ts INTEGER, -- Its start.
	dur INTEGER, -- Its length.
	upid INTEGER, -- The process that stood still.
	cause TEXT, -- `cpu`, `disk`, `sleep`, `network`, `device`, `queue`, `throttled` (queued under a spent quota), `stopped`, `outside_process`, `pause`, `lock` (another thread of the scope), `child` (a process that it had just started) or `unknown`.
	utid INTEGER, -- The thread that was doing that; for `lock`, the one that was waited for.
	waiter_utid INTEGER, -- The thread that first completed some work again.
	stack_id INTEGER, -- Where utid was, as in `stack`.
	function TEXT -- The user's function there.
);

-- A time in which a thread had stopped the rest of its process, as a garbage collector does.
CREATE TABLE pause (
	recording_id INTEGER, -- The recording.
	ts INTEGER, -- Its start.
	dur INTEGER, -- Its length.
	upid INTEGER, -- The process.
	utid INTEGER, -- The thread that stopped the others.
	threads INTEGER -- How many of them had been at work.
);

-- A thread of a pool.
CREATE TABLE pool_member (
	utid INTEGER PRIMARY KEY, -- The thread.
	pool_utid INTEGER -- The pool, as `pool.utid`.
);

-- The pools, without their names.
CREATE TABLE _pool (
	recording_id INTEGER,
	utid INTEGER,
	threads INTEGER,
	running_ns INTEGER,
	runnable_ns INTEGER,
	obstructed_ns INTEGER,
	idle_ns INTEGER,
	unknown_ns INTEGER,
	obstruction TEXT,
	delay_p99_ns INTEGER,
	delay_max_ns INTEGER,
	doubtful_ns INTEGER,
	entry TEXT
);

-- Like threads of a service or a machine, and their time. A job has none.
CREATE VIEW pool (
	recording_id, -- The recording.
	name, -- Its busiest thread's, without a number at the end.
	upid, -- That thread's process.
	utid, -- That thread.
	threads, -- How many it has.
	running_ns, -- On a CPU.
	runnable_ns, -- Waiting for a CPU.
	obstructed_ns, -- Waiting for the disk, a device, a lock that a peer held, the end of a pause or a stop, or a timer or a call within a request.
	idle_ns, -- Waiting for work. With a thread for each request, also the time of those that it had room for and did without.
	unknown_ns, -- In a state that the recording does not tell.
	obstruction, -- The largest part of obstructed_ns: `lock`, `disk`, `device`, `pause`, `sleep` or `call`.
	delay_p99_ns, -- Of its waits for a CPU.
	delay_max_ns, -- The longest of them.
	doubtful_ns, -- The part of idle_ns in sleeps between two replies, or in waits for two processes in turn, which may belong to requests.
	entry -- With stacks: the function that its threads began in, if others of that name began in another.
) AS
SELECT o.recording_id,
	CASE WHEN utid = main_utid OR t.name IS p.name THEN coalesce(program, p.label)
		ELSE coalesce(nullif(rtrim(t.name, '0123456789-_#/:. '), ''), t.name) END,
	upid, utid, threads, running_ns, runnable_ns, obstructed_ns, idle_ns, unknown_ns,
	obstruction, delay_p99_ns, delay_max_ns, doubtful_ns, entry
FROM _pool o JOIN thread t USING (utid) JOIN process p USING (upid);
