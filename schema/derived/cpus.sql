-- A CPU's totals over the wall time.
CREATE TABLE cpu_summary (
	recording_id INTEGER, -- The recording.
	cpu INTEGER, -- The CPU.
	scope_ns INTEGER, -- Running the scope.
	outside_ns INTEGER, -- Running other work.
	idle_ns INTEGER, -- Running nothing.
	unknown_ns INTEGER, -- Not known.
	offline_ns INTEGER, -- Offline.
	idle_while_queued_ns INTEGER, -- Idle while a thread of the scope queued for a busy CPU.
	switches INTEGER, -- Times that a thread was put on it.
	migrations INTEGER, -- Threads of the scope that moved to it.
	queued_ns INTEGER, -- Threads x time in its queue, in the scope or not. Over the wall time, that is the queue's mean length.
	max_queued INTEGER -- The most that queued for it at once.
);

-- Why the scope's threads queued, as CPUs x time that they could have used.
CREATE TABLE queue_summary (
	recording_id INTEGER, -- The recording.
	behind_outside_ns INTEGER, -- Other work held a CPU that the scope was waiting for.
	beside_idle_ns INTEGER, -- They queued behind each other while a usable CPU was idle.
	beside_barred_ns INTEGER -- Likewise, while a CPU beyond their affinity was idle.
);

-- A thread that held a CPU while a thread of the scope waited for it.
CREATE TABLE cpu_holder (
	utid INTEGER PRIMARY KEY, -- The holder, in the scope or not.
	held_ns INTEGER -- For how long.
);
