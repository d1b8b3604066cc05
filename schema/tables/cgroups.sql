-- A control group, in the hierarchy that has the cpu controller: one that had a thread or a quota, or its ancestor.
CREATE TABLE cgroup (
	cgroup_id INTEGER PRIMARY KEY, -- Never reused. A parent's is lower than its children's.
	recording_id INTEGER, -- The recording.
	path TEXT, -- As in `/proc/PID/cgroup`.
	name TEXT, -- How reports show it: `docker 3f4e5d6c7b8a`, `pod 1a2b3c4d`, `nginx.service`; else the path.
	parent_id INTEGER, -- NULL for `/`.
	quota_cpus REAL, -- Its own last CPU quota over its period; NULL if it had none.
	period_ns INTEGER, -- That period.
	throttled_ns INTEGER -- Time held back by that quota, as `cpu.stat` counts it: summed over CPUs. NULL with no quota.
);

-- A stretch between two readings of `cpu.stat`, for a cgroup with a quota.
CREATE TABLE cgroup_stat (
	cgroup_id INTEGER, -- The cgroup.
	ts INTEGER, -- The earlier reading.
	dur INTEGER, -- Until the later one.
	periods INTEGER, -- Quota periods that passed.
	throttled_periods INTEGER, -- Those in which the quota ran out.
	throttled_ns INTEGER -- Time held back, summed over CPUs. The kernel counts each throttle when it ends.
);

-- A thread's stay in a cgroup. A thread with no row was in its process's `cgroup_id` throughout.
CREATE TABLE cgroup_stay (
	utid INTEGER, -- The thread.
	ts INTEGER, -- When it moved there; or its birth, or the recording's start. The next row ends the stay.
	cgroup_id INTEGER -- The cgroup; NULL if it is not known.
);
