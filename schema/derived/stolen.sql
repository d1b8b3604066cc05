-- What one thief took from one CPU in the wall time. docs/stolen-time.md says which profile shows which.
CREATE TABLE thief_summary (
	recording_id INTEGER, -- The recording.
	cpu INTEGER, -- The CPU; for reclaim, the one on which it ended.
	kind TEXT, -- `hardirq`, a device's interrupt; `vector`, one of the CPU's own; `softirq`; `loopback`, a softirq that delivers the running thread's own packets; `reclaim`; `compaction`; or `steal`.
	name TEXT, -- Such as `nvme0q1`, `local_timer` or `NET_RX`. Reclaim is `direct` or `cgroup`.
	count INTEGER, -- How many times; NULL for steal.
	total_ns INTEGER, -- For how long. An interrupt's time is without the interrupts within it.
	scope_ns INTEGER, -- The part that it took from the scope's threads.
	max_ns INTEGER -- The longest; NULL for steal.
);

-- What one thief took from one thread of the scope.
CREATE TABLE thread_thief (
	utid INTEGER, -- The thread.
	kind TEXT, -- As in `thief_summary`.
	name TEXT, -- Likewise.
	count INTEGER, -- How many times; NULL for steal.
	total_ns INTEGER -- For how long.
);

-- A thread of the scope from which any time was taken. The first four times sum to its `running_ns`.
CREATE TABLE thread_stolen (
	utid INTEGER PRIMARY KEY, -- The thread.
	own_ns INTEGER, -- On a CPU, and running its own code or the kernel's for it.
	hardirq_ns INTEGER, -- In hard interrupts and vectors.
	softirq_ns INTEGER, -- In soft interrupts, with those of loopback.
	steal_ns INTEGER, -- Its share of its CPUs' steal: an estimate.
	reclaim_ns INTEGER -- In reclaim and compaction, on a CPU or not.
);
