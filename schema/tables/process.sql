-- A process's life. Where a trace does not tell threads from processes, each thread has its own.
CREATE TABLE process (
	upid INTEGER PRIMARY KEY, -- Never reused.
	pid INTEGER, -- In the initial pid namespace; NULL if the trace does not tell.
	name TEXT, -- Its main thread's last name.
	exe TEXT, -- The path of its last exec, or of its parent's if it made none.
	cmdline TEXT, -- The arguments of that exec, with spaces between.
	parent_upid INTEGER, -- The process that forked it, even if that has since ended.
	start_ts INTEGER, -- NULL for a birth before the recording.
	end_ts INTEGER, -- When its last thread left a CPU for good; NULL if it lived on.
	exit_code INTEGER, -- Of a normal exit.
	exit_signal INTEGER, -- The signal that killed it.
	in_scope INTEGER, -- 1 if reports are about it by default.
	recording_id INTEGER, -- The recording.
	program TEXT, -- Its name, made whole from `exe` where the kernel cut it.
	label TEXT, -- How reports show it: the command line, shortened if long; the name where that differs; and the folder, if the same command line ran in another.
	main_utid INTEGER, -- Its main thread, or else the first that was seen.
	is_kernel INTEGER, -- 1 for a kernel thread.
	is_self INTEGER, -- 1 for percept itself.
	cgroup_id INTEGER -- Its main thread's last cgroup; NULL if it is not known.
);

-- A process's working folder, just after its last exec or its parent's. It is recorded with the arguments.
CREATE TABLE process_cwd (
	upid INTEGER PRIMARY KEY, -- The process.
	path TEXT, -- The whole path.
	label TEXT -- How reports show it: from the folder that the command was run in, if it is below that; NULL if it is that folder.
);

-- One exec.
CREATE TABLE process_exec (
	ts INTEGER, -- When the new program began.
	upid INTEGER, -- The process.
	exe TEXT, -- The path that was executed.
	argv TEXT -- A JSON array; NULL where arguments were not recorded.
);

-- A thread's life.
CREATE TABLE thread (
	utid INTEGER PRIMARY KEY, -- Never reused.
	tid INTEGER, -- In the initial pid namespace; as at its birth, if exec changed it.
	upid INTEGER, -- Its process.
	name TEXT, -- Its last name.
	start_ts INTEGER, -- NULL for a birth before the recording.
	end_ts INTEGER, -- When it left a CPU for good; NULL if it lived on.
	in_scope INTEGER, -- As its process's.
	recording_id INTEGER, -- The recording.
	label TEXT -- How reports show it: its process's label, or its own name and the program.
);

-- A place in the kernel where threads blocked. Needs `--profile stacks`.
CREATE TABLE wait_site (
	recording_id INTEGER, -- The recording.
	site_id INTEGER, -- From 1 in each recording.
	site TEXT, -- As a programmer knows it: `futex`, `pipe read`, `fsync`; else the function.
	function TEXT, -- The kernel function that blocked.
	PRIMARY KEY (recording_id, site_id)
);
