-- A thread's blocked stretches that were alike in their cause and their place.
CREATE TABLE wait_summary (
	utid INTEGER, -- The thread that waited.
	waker_utid INTEGER, -- For the source `task`; NULL too past 250,000 rows.
	sender_utid INTEGER, -- For the source `network`: who sent the packet over loopback.
	wake_source TEXT, -- `task`, `timer`, `disk`, `network`, `irq` or `unknown`.
	site_id INTEGER, -- As in `wait_site`.
	count INTEGER, -- How many stretches.
	total_ns INTEGER, -- Their sum.
	max_ns INTEGER, -- The longest.
	squares REAL, -- The sum of their squares, for the standard deviation.
	spare_ns INTEGER, -- Each moment of them, times the share of usable CPUs that the scope did not ask for.
	stall_ns INTEGER -- Time with none of the scope's threads active, which one of these wake-ups ended.
);

-- A thread of the scope that ran while no other was running or runnable.
CREATE TABLE thread_alone (
	utid INTEGER PRIMARY KEY, -- The thread.
	alone_ns INTEGER, -- For how long.
	longest_ts INTEGER, -- When its longest such stretch began; a break under a hundredth of wall time does not end one.
	longest_ns INTEGER -- That stretch's length.
);

-- A process of the scope that was for a time the only one with a thread running or runnable.
CREATE TABLE process_alone (
	upid INTEGER PRIMARY KEY, -- The process.
	alone_ns INTEGER -- For how long.
);
