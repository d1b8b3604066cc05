-- What the derived tables are about. `--from`, `--to`, `--select`, `--all` and `--recording` set it.
CREATE TABLE focus (
	recording_id INTEGER, -- The recording.
	origin_ts INTEGER, -- The recording's start, from which reports count time.
	start_ts INTEGER, -- The window's start.
	end_ts INTEGER, -- The window's end.
	wall_start_ts INTEGER, -- The start of wall time: the window, within the command's life.
	wall_end_ts INTEGER, -- The end of wall time.
	wall_ns INTEGER, -- Its length.
	usable_cpus INTEGER -- How many CPUs the scope may use.
);

-- A thread that is in the scope, or that was selected.
CREATE TABLE focus_thread (
	utid INTEGER PRIMARY KEY -- The thread.
);

-- A process with such a thread, alive at some time in the window.
CREATE TABLE focus_process (
	upid INTEGER PRIMARY KEY -- The process.
);
