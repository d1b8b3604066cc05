-- A user stack as it was sampled. `stack_sample` has the time that it stands for.
CREATE TABLE sample (
	utid INTEGER, -- The thread.
	ts INTEGER, -- When it was taken.
	stack_id INTEGER, -- As in `stack`; NULL if it has no frame.
	is_blocked INTEGER, -- 1 if the thread was blocked, or about to block; 0 if it was running.
	period_ns INTEGER, -- Running: the CPU time between samples.
	in_kernel INTEGER, -- Running: 1 in kernel mode.
	is_pausing INTEGER, -- Running: 1 in a tight loop on a spin hint, such as `pause`.
	call TEXT, -- The system call that it was in.
	operation TEXT, -- `read`, `write`, `sync`, `lock`, `accept`, `connect` or `wait`.
	object_id INTEGER -- As in `wait_object`.
);
CREATE INDEX _sample_by_thread ON sample (utid, ts);

-- What a sampled thread waited on.
CREATE TABLE wait_object (
	object_id INTEGER PRIMARY KEY, -- Unique in the database.
	recording_id INTEGER, -- The recording.
	kind TEXT, -- `futex`, `file`, `pipe`, `socket` or `child`.
	name TEXT -- A symbol or an address, a path, a pipe's other end, a peer, or a pid; NULL for any child.
);

-- A place in a function. is_runtime is as analyzer/model/runtime.c judged it.
CREATE TABLE _frame (
	frame_id INTEGER PRIMARY KEY,
	recording_id INTEGER,
	function TEXT,
	module TEXT,
	file TEXT,
	line INTEGER,
	is_inlined INTEGER,
	is_runtime INTEGER
);

-- frames is a JSON array of frame_ids, innermost first. The depths are as in the view `stack`.
CREATE TABLE _stack (
	stack_id INTEGER PRIMARY KEY,
	recording_id INTEGER,
	frames TEXT,
	is_cut INTEGER,
	user_depth INTEGER,
	leaf_depth INTEGER,
	frame_count INTEGER,
	user_frame_id INTEGER
);
