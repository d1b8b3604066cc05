-- A stretch between two readings of the scope's cgroup counters.
CREATE TABLE cgroup_throttle (
	recording_id INTEGER, -- The recording.
	ts INTEGER, -- The earlier reading.
	dur INTEGER, -- Until the later one.
	periods INTEGER, -- Quota periods that passed.
	throttled_periods INTEGER, -- Those in which the quota ran out.
	throttled_ns INTEGER -- Time held back, as the kernel counts it: summed over CPUs.
);

-- A block request, from its issue to the device to its completion. Needs `--profile block`.
CREATE TABLE block_request (
	recording_id INTEGER, -- The recording.
	ts INTEGER, -- When it was issued.
	dur INTEGER, -- Its latency; NULL if it was not seen to complete.
	utid INTEGER, -- The thread that issued it; NULL for an interrupt.
	device TEXT, -- `MAJOR:MINOR`.
	operation TEXT, -- The kernel's letters: `R` read, `W` write, `F` flush, `S` synchronous.
	sector INTEGER, -- The first sector.
	bytes INTEGER, -- Its size.
	error INTEGER -- 0, or a negative errno.
);

-- A stay in a CPU idle state. Needs `--profile scheduler`.
CREATE TABLE cpu_idle (
	recording_id INTEGER, -- The recording.
	ts INTEGER, -- When it was entered.
	dur INTEGER, -- Until it was left.
	cpu INTEGER, -- The CPU.
	state INTEGER -- The cpuidle driver's number for it.
);

-- A CPU going offline or coming online.
CREATE TABLE cpu_hotplug (
	recording_id INTEGER, -- The recording.
	ts INTEGER, -- When it was seen.
	cpu INTEGER, -- The CPU.
	online INTEGER -- 1 if it came, 0 if it went.
);
