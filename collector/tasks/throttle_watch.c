#include "collector/tasks/throttle_watch.h"

#include <sys/param.h>

#include "common/base/clock.h"
#include "common/tracefile/facts.h"

static void find_tightest(struct throttle_watch *watch, struct note_buffer *notes)
{
	AUTO(mem) char *folder = mem_string(watch->group);
	struct cgroup_quota tightest = { 0 };

	free(MOVE(watch->limited));
	for (char *end = folder + strlen(folder); end && cgroup_exists(folder);
	     end = strrchr(folder, '/')) {
		*end = '\0';

		struct cgroup_quota quota = cgroup_read_quota(folder);

		if (!quota.quota_us ||
		    (watch->limited &&
		     quota.quota_us * tightest.period_us >= tightest.quota_us * quota.period_us))
			continue;
		tightest = quota;
		free(watch->limited);
		watch->limited = mem_string(folder);
	}
	if (!cgroup_read_throttling(watch->limited, watch->last))
		return;
	note_buffer_fact(notes, FACT_CPU_QUOTA, "%lld", tightest.quota_us * NS_PER_US);
	note_buffer_fact(notes, FACT_CPU_PERIOD, "%lld", tightest.period_us * NS_PER_US);
	if (watch->mount.folder &&
	    slice_starts_with(slice_of(watch->limited), watch->mount.folder)) {
		AUTO(mem)
		char *path =
			cgroup_path(&watch->mount, watch->limited + strlen(watch->mount.folder));

		note_buffer_fact(notes, FACT_QUOTA_CGROUP, "%s", path);
	}
	throttle_watch_sample(watch, notes);
}

void throttle_watch_follow(struct throttle_watch *watch, const char *folder, pid_t pid,
			   struct note_buffer *notes)
{
	cgroup_mount_find(&watch->mount);

	AUTO(mem)
	char *group = folder ? mem_string(folder) : cgroup_of_process(&watch->mount, pid);

	if (!group || (watch->group && strcmp(group, watch->group) == 0))
		return;
	/* Version 1 shows a process that is exiting as in the top group. */
	if (watch->limited && strcmp(group, watch->mount.folder ? watch->mount.folder : "") == 0)
		return;
	throttle_watch_sample(watch, notes);
	free(watch->group);
	watch->group = MOVE(group);
	note_buffer_fact(notes, FACT_CGROUP, "%s", watch->group);
	find_tightest(watch, notes);
}

void throttle_watch_sample(struct throttle_watch *watch, struct note_buffer *notes)
{
	struct note note = { .kind = NOTE_THROTTLE,
			     .value_count = CGROUP_COUNTERS,
			     .ts = clock_now_ns() };
	int64_t counters[CGROUP_COUNTERS];

	if (!cgroup_read_throttling(watch->limited, counters))
		return;
	for (size_t i = 0; i < LENGTH_OF(counters); i++) {
		note.values[i] = watch->totals[i] += MAX(counters[i] - watch->last[i], 0);
		watch->last[i] = counters[i];
	}
	note_buffer_add(notes, &note);
}

void throttle_watch_cleanup(struct throttle_watch *watch)
{
	cgroup_mount_cleanup(&watch->mount);
	free(watch->group);
	free(watch->limited);
}
