-- What `/proc/stat` counted for a CPU between two readings, in steps of 10 ms. A stretch with none of these has no row.
CREATE TABLE cpu_counter (
	recording_id INTEGER, -- The recording.
	ts INTEGER, -- The earlier reading.
	dur INTEGER, -- Until the later one.
	cpu INTEGER, -- The CPU.
	steal_ns INTEGER, -- Time that the hypervisor gave to others, while this CPU had work.
	hardirq_ns INTEGER, -- In hard interrupts, if the kernel accounts for that.
	softirq_ns INTEGER -- In soft interrupts.
);

-- The whole machine's stalls between two readings of `/proc/pressure`. NULL is a counter that the kernel lacks.
CREATE TABLE pressure (
	recording_id INTEGER, -- The recording.
	ts INTEGER, -- The earlier reading.
	dur INTEGER, -- Until the later one.
	cpu_ns INTEGER, -- Time in which some task waited for a CPU.
	io_ns INTEGER, -- Some task waited for storage.
	io_full_ns INTEGER, -- All that had work did.
	memory_ns INTEGER, -- Some task waited for memory.
	memory_full_ns INTEGER -- All that had work did.
);

-- A reading of a process's memory: each 100 ms if it has changed, and else each second. Needs `--profile memory`.
CREATE TABLE memory_sample (
	recording_id INTEGER, -- The recording.
	ts INTEGER, -- When it was read.
	utid INTEGER, -- The process's main thread.
	resident_bytes INTEGER, -- Its resident size.
	major_faults INTEGER -- Page faults that needed the disk, since its last reading or its birth; NULL if neither was seen.
);

-- A process that the kernel killed for want of memory. Needs `--profile memory`.
CREATE TABLE oom_kill (
	recording_id INTEGER, -- The recording.
	ts INTEGER, -- When it was chosen.
	utid INTEGER, -- A thread of the victim.
	allocator_utid INTEGER -- The thread that had asked for memory.
);

-- The interrupts and the kinds of reclaim that `_theft_chunk` refers to.
CREATE TABLE _thief (
	recording_id INTEGER,
	id INTEGER,
	kind INTEGER,
	name TEXT
);

-- Interrupts, reclaim and late timers, packed as analyzer/timeline/thefts.c describes.
CREATE TABLE _theft_chunk (
	recording_id INTEGER,
	stream INTEGER,
	start_ts INTEGER,
	end_ts INTEGER,
	data BLOB
);
