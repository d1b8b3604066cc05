-- A cgroup's totals over the threads of the focus, with those of the cgroups below it.
CREATE TABLE cgroup_summary (
	cgroup_id INTEGER PRIMARY KEY, -- The cgroup.
	threads INTEGER, -- Those that ran or queued while they were in it.
	running_ns INTEGER, -- On a CPU.
	runnable_ns INTEGER, -- Waiting for a CPU.
	held_by_quota_ns INTEGER, -- The part of that in which their own quota, or an ancestor's, had run out.
	contended_ns INTEGER, -- The part in which no quota held them back, and another thread had the CPU.
	periods INTEGER, -- Its own quota's periods in the window; NULL if it has no quota.
	throttled_periods INTEGER, -- Those in which it ran out.
	throttled_ns INTEGER -- As `cpu.stat` counts it: once for each CPU, however many threads queue there.
);

-- Who kept a cgroup's own threads off the CPUs.
CREATE TABLE cgroup_delay (
	cgroup_id INTEGER, -- The cgroup whose threads queued.
	cause TEXT, -- `quota` or `contention`.
	culprit_id INTEGER, -- The cgroup whose quota had run out, or whose thread had the CPU; NULL if it is not known.
	held_ns INTEGER -- For how long, summed over the queued threads.
);
