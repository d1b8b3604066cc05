-- A loaded file.
CREATE TABLE recording (
	recording_id INTEGER PRIMARY KEY, -- From 1, in the order of loading.
	hostname TEXT, -- The machine's name.
	kernel TEXT, -- Its kernel's release.
	cpus INTEGER, -- How many CPUs were online at some time.
	start_ts INTEGER, -- The start marker, or else the first event.
	end_ts INTEGER, -- The stop marker, or else the last event.
	start_unix_ns INTEGER, -- start_ts as Unix time, for aligning recordings.
	command TEXT, -- The command of `percept run`.
	stop_reason TEXT, -- Why recording ended.
	command_upid INTEGER, -- The command's process.
	lost_events INTEGER, -- Events that the kernel dropped; NULL if some were, but not how many.
	file TEXT -- The file's name when it was loaded.
);

-- One more thing that a file tells: its format, clock, profile, affinity, cgroup or CPU quota.
CREATE TABLE recording_fact (
	recording_id INTEGER, -- The recording.
	key TEXT, -- Such as `profile`, `affinity`, `cpu_quota_ns` or `cpu_period_ns`.
	value TEXT -- Its value.
);

-- A reason to doubt the recording, which every report repeats.
CREATE TABLE warning (
	recording_id INTEGER, -- The recording.
	text TEXT -- What is wrong, and the remedy.
);

-- A CPU that was online at some time.
CREATE TABLE cpu (
	recording_id INTEGER, -- The recording.
	cpu INTEGER, -- The kernel's number for it.
	usable INTEGER -- 1 if the scope's affinity allows it.
);

-- The start, the stop, or a user's mark.
CREATE TABLE marker (
	recording_id INTEGER, -- The recording.
	ts INTEGER, -- When it was written.
	kind TEXT, -- `start`, `stop` or `user`.
	text TEXT, -- A mark's text.
	data BLOB, -- The bytes of `percept mark --data`.
	utid INTEGER -- The thread that made it.
);

-- A stretch where a CPU's story is missing.
CREATE TABLE gap (
	recording_id INTEGER, -- The recording.
	cpu INTEGER, -- The CPU.
	ts INTEGER, -- The last time that it was known what ran there.
	dur INTEGER, -- Until that was known again.
	cause TEXT, -- `lost_events` if the kernel said so, or `missing_switch`.
	lost_events INTEGER -- How many, if the kernel said.
);

-- The events of one kind that were read.
CREATE TABLE event_count (
	recording_id INTEGER, -- The recording.
	name TEXT, -- The bare name, such as `sched_switch`.
	count INTEGER -- How many, with those before the start and after the stop.
);

-- An oddity that was met while loading.
CREATE TABLE anomaly (
	recording_id INTEGER, -- The recording.
	name TEXT, -- Such as `missing_switch` or `missing_wakeup`.
	count INTEGER -- How many times.
);
