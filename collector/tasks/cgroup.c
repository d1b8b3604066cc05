#include "collector/tasks/cgroup.h"

#include <dirent.h>
#include <stdio.h>
#include <sys/param.h>

#include "common/base/cleanup.h"
#include "common/base/clock.h"
#include "common/tracefile/facts.h"

static bool list_has(const char *list, size_t size, const char *word)
{
	for (const char *at = list; at < list + size; at += strcspn(at, ",") + 1)
		if (slice_equals(
			    (struct slice){ at, MIN(strcspn(at, ","), (size_t)(list + size - at)) },
			    word))
			return true;
	return false;
}

/* Version 1 wins: where it has the controller, version 2 does not. */
static void find_mount(struct throttle_watch *watch)
{
	AUTO(buffer) struct buffer text = { 0 };
	char *rest;

	if (watch->mount || !sysfile_read(&text, "/proc/self/mountinfo"))
		return;
	for (char *line = strtok_r(text.data, "\n", &rest); line && !watch->is_version_1;
	     line = strtok_r(NULL, "\n", &rest)) {
		char root[1024], place[1024], type[16], options[256];
		const char *tail = strstr(line, " - ");

		if (!tail || sscanf(line, "%*s %*s %*s %1023s %1023s", root, place) != 2 ||
		    sscanf(tail, " - %15s %*s %255s", type, options) != 2)
			continue;
		watch->is_version_1 =
			strcmp(type, "cgroup") == 0 && list_has(options, strlen(options), "cpu");
		if (!watch->is_version_1 && (watch->mount || strcmp(type, "cgroup2") != 0))
			continue;
		free(watch->mount);
		free(watch->mount_root);
		watch->mount = mem_string(place);
		watch->mount_root = mem_string(root[1] ? root : "");
	}
}

static bool is_group(const char *folder)
{
	AUTO(mem) char *procs = mem_printf("%s/cgroup.procs", folder);

	return access(procs, R_OK) == 0;
}

int cgroup_locate(const char *path, char **folder, struct error *err)
{
	AUTO(throttle_watch) struct throttle_watch watch = { 0 };

	find_mount(&watch);

	const char *const places[] = { *path == '/' ? "" : ".", watch.mount, "/sys/fs/cgroup",
				       "/sys/fs/cgroup/unified", "/sys/fs/cgroup/systemd" };

	for (size_t i = 0; i < LENGTH_OF(places); i++) {
		AUTO(mem) char *guess = mem_printf("%s/%s", places[i] ? places[i] : "", path);

		if (is_group(guess) && (*folder = realpath(guess, NULL)))
			return 0;
	}
	error_describe(err, false, "there is no cgroup %s", path);
	return error_remedy(err, -ENOENT,
			    "Give a folder under /sys/fs/cgroup, or a path from /proc/PID/cgroup.");
}

void cgroup_list_members(const char *folder, pid_list *out)
{
	AUTO(array) ARRAY(char *) pending = { 0 };
	AUTO(buffer) struct buffer text = { 0 };

	*ARRAY_PUSH(pending) = mem_string(folder);
	while (pending.count) {
		AUTO(mem) char *group = pending.items[--pending.count];
		DIR *listing = opendir(group);

		if (!listing)
			continue;
		for (const struct dirent *entry; (entry = readdir(listing));)
			if (entry->d_type == DT_DIR && strcmp(entry->d_name, ".") != 0 &&
			    strcmp(entry->d_name, "..") != 0)
				*ARRAY_PUSH(pending) = mem_printf("%s/%s", group, entry->d_name);
		closedir(listing);
		sysfile_read(&text, "%s/cgroup.procs", group);
		for (char *at = text.data; at && *at >= '0'; at += *at != '\0')
			*ARRAY_PUSH(*out) = (pid_t)strtol(at, &at, 10);
	}
}

/* A line of /proc/PID/cgroup is "NUMBER:CONTROLLERS:PATH". */
static char *group_of(const struct throttle_watch *watch, pid_t pid)
{
	AUTO(buffer) struct buffer text = { 0 };
	char *rest;

	if (!sysfile_read(&text, "/proc/%d/cgroup", pid) || !text.size)
		return NULL;
	for (char *line = strtok_r(text.data, "\n", &rest); line;
	     line = strtok_r(NULL, "\n", &rest)) {
		const char *names = strchr(line, ':'), *path = names ? strchr(++names, ':') : NULL;

		if (!path ||
		    (watch->is_version_1 ? !list_has(names, path - names, "cpu") : path != names))
			continue;
		path++;
		if (slice_starts_with(slice_of(path), watch->mount_root))
			path += strlen(watch->mount_root);
		return mem_printf("%s%s", watch->mount, strcmp(path, "/") == 0 ? "" : path);
	}
	return NULL;
}

struct quota {
	int64_t quota_us, period_us;
};

static struct quota read_quota(const char *folder)
{
	AUTO(buffer) struct buffer text = { 0 };
	struct quota quota = { 0 };
	char *end;

	if (sysfile_read(&text, "%s/cpu.max", folder)) {
		quota.quota_us = strtoll(buffer_text(&text), &end, 10);
		quota.period_us = strtoll(end, NULL, 10);
	} else if (sysfile_read(&text, "%s/cpu.cfs_quota_us", folder)) {
		quota.quota_us = strtoll(buffer_text(&text), NULL, 10);
		sysfile_read(&text, "%s/cpu.cfs_period_us", folder);
		quota.period_us = strtoll(buffer_text(&text), NULL, 10);
	}
	return quota.quota_us > 0 && quota.period_us > 0 ? quota : (struct quota){ 0 };
}

static bool read_counters(const char *folder, int64_t counters[3])
{
	AUTO(buffer) struct buffer text = { 0 };

	if (!folder || !sysfile_read(&text, "%s/cpu.stat", folder))
		return false;

	int64_t microseconds = sysfile_number(buffer_text(&text), "throttled_usec ");

	counters[0] = sysfile_number(buffer_text(&text), "nr_periods ");
	counters[1] = sysfile_number(buffer_text(&text), "nr_throttled ");
	counters[2] = microseconds >= 0 ? microseconds * NS_PER_US
					: sysfile_number(buffer_text(&text), "throttled_time ");
	return true;
}

static void find_tightest(struct throttle_watch *watch, struct note_buffer *notes)
{
	AUTO(mem) char *folder = mem_string(watch->group);
	struct quota tightest = { 0 };

	free(MOVE(watch->limited));
	for (char *end = folder + strlen(folder); end && is_group(folder);
	     end = strrchr(folder, '/')) {
		*end = '\0';

		struct quota quota = read_quota(folder);

		if (!quota.quota_us ||
		    (watch->limited &&
		     quota.quota_us * tightest.period_us >= tightest.quota_us * quota.period_us))
			continue;
		tightest = quota;
		free(watch->limited);
		watch->limited = mem_string(folder);
	}
	if (!read_counters(watch->limited, watch->last))
		return;
	note_buffer_fact(notes, FACT_CPU_QUOTA, "%lld", tightest.quota_us * NS_PER_US);
	note_buffer_fact(notes, FACT_CPU_PERIOD, "%lld", tightest.period_us * NS_PER_US);
	throttle_watch_sample(watch, notes);
}

void throttle_watch_follow(struct throttle_watch *watch, const char *folder, pid_t pid,
			   struct note_buffer *notes)
{
	find_mount(watch);

	AUTO(mem)
	char *group = folder ? mem_string(folder) : watch->mount ? group_of(watch, pid) : NULL;

	if (!group || (watch->group && strcmp(group, watch->group) == 0))
		return;
	/* Version 1 shows a process that is exiting as in the top group. */
	if (watch->limited && strcmp(group, watch->mount ? watch->mount : "") == 0)
		return;
	throttle_watch_sample(watch, notes);
	free(watch->group);
	watch->group = MOVE(group);
	note_buffer_fact(notes, FACT_CGROUP, "%s", watch->group);
	find_tightest(watch, notes);
}

void throttle_watch_sample(struct throttle_watch *watch, struct note_buffer *notes)
{
	struct note note = { .kind = NOTE_THROTTLE, .value_count = 3, .ts = clock_now_ns() };
	int64_t counters[3];

	if (!read_counters(watch->limited, counters))
		return;
	for (size_t i = 0; i < LENGTH_OF(counters); i++) {
		note.values[i] = watch->totals[i] += MAX(counters[i] - watch->last[i], 0);
		watch->last[i] = counters[i];
	}
	note_buffer_add(notes, &note);
}

void throttle_watch_cleanup(struct throttle_watch *watch)
{
	free(watch->mount);
	free(watch->mount_root);
	free(watch->group);
	free(watch->limited);
}
