#include "collector/tasks/cgroup.h"

#include <dirent.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "common/base/cleanup.h"
#include "common/base/clock.h"

/* The inode of /proc/PID/ns/cgroup outside any container. */
#define INITIAL_CGROUP_NAMESPACE 0xEFFFFFFBU

static bool list_has(const char *list, size_t size, const char *word)
{
	for (const char *at = list; at < list + size; at += strcspn(at, ",") + 1)
		if (slice_equals(
			    (struct slice){ at, MIN(strcspn(at, ","), (size_t)(list + size - at)) },
			    word))
			return true;
	return false;
}

/* The kernel writes a path's spaces, tabs, newlines and backslashes in octal, as in "\040". */
static void decode_path(char *path)
{
	char *to = path;

	for (const char *from = path; *from; to++) {
		if (*from == '\\' && strspn(from + 1, "01234567") >= 3) {
			*to = (char)((from[1] - '0') << 6 | (from[2] - '0') << 3 | (from[3] - '0'));
			from += 4;
		} else {
			*to = *from++;
		}
	}
	*to = '\0';
}

/* Version 1 is preferred: if it has the cpu controller, version 2 cannot have it too. */
void cgroup_mount_parse(struct cgroup_mount *mount, char *mountinfo)
{
	char *rest;

	for (char *line = strtok_r(mountinfo, "\n", &rest); line && !mount->is_version_1;
	     line = strtok_r(NULL, "\n", &rest)) {
		AUTO(mem) char *root = NULL, *folder = NULL;
		char type[16], options[256];
		const char *tail = strstr(line, " - ");

		if (!tail || sscanf(line, "%*s %*s %*s %ms %ms", &root, &folder) != 2 ||
		    sscanf(tail, " - %15s %*s %255s", type, options) != 2)
			continue;
		mount->is_version_1 =
			strcmp(type, "cgroup") == 0 && list_has(options, strlen(options), "cpu");
		if (!mount->is_version_1 && (mount->folder || strcmp(type, "cgroup2") != 0))
			continue;
		cgroup_mount_cleanup(mount);
		decode_path(root);
		decode_path(folder);
		mount->folder = MOVE(folder);
		mount->root = mem_string(root[1] ? root : "");
	}
}

void cgroup_mount_find(struct cgroup_mount *mount)
{
	AUTO(buffer) struct buffer text = { 0 };

	if (!mount->folder && sysfile_read(&text, "/proc/self/mountinfo"))
		cgroup_mount_parse(mount, text.data);
}

void cgroup_mount_cleanup(struct cgroup_mount *mount)
{
	free(mount->folder);
	free(mount->root);
}

bool cgroup_exists(const char *folder)
{
	AUTO(mem) char *procs = mem_printf("%s/cgroup.procs", folder);

	return access(procs, R_OK) == 0;
}

int cgroup_locate(const char *path, char **folder, struct error *err)
{
	AUTO(cgroup_mount) struct cgroup_mount mount = { 0 };

	cgroup_mount_find(&mount);

	const char *const places[] = { *path == '/' ? "" : ".", mount.folder, "/sys/fs/cgroup",
				       "/sys/fs/cgroup/unified", "/sys/fs/cgroup/systemd" };

	for (size_t i = 0; i < LENGTH_OF(places); i++) {
		AUTO(mem) char *guess = mem_printf("%s/%s", places[i] ? places[i] : "", path);

		if (cgroup_exists(guess) && (*folder = realpath(guess, NULL)))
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

/* A line is "NUMBER:CONTROLLERS:PATH". Version 2's has no controllers. Overwrites `lines`. */
static const char *find_line(const struct cgroup_mount *mount, char *lines)
{
	char *rest;

	for (char *line = strtok_r(lines, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
		const char *names = strchr(line, ':'), *path = names ? strchr(++names, ':') : NULL;

		if (path &&
		    (mount->is_version_1 ? list_has(names, path - names, "cpu") : path == names))
			return line;
	}
	return NULL;
}

char *cgroup_parse_membership(const struct cgroup_mount *mount, char *lines)
{
	const char *line = find_line(mount, lines);

	if (!line)
		return NULL;

	const char *path = strchr(strchr(line, ':') + 1, ':') + 1;

	/* The root /docker/ab is no ancestor of /docker/abc. */
	if (slice_starts_with(slice_of(path), mount->root) &&
	    strcspn(path + strlen(mount->root), "/") == 0)
		path += strlen(mount->root);
	return mem_printf("%s%s", mount->folder, strcmp(path, "/") == 0 ? "" : path);
}

int cgroup_hierarchy_id(const struct cgroup_mount *mount)
{
	AUTO(buffer) struct buffer text = { 0 };
	const char *line = mount->folder && sysfile_read(&text, "/proc/self/cgroup") && text.size
				   ? find_line(mount, text.data)
				   : NULL;

	return line ? (int)strtol(line, NULL, 10) : -1;
}

bool cgroup_paths_are_global(void)
{
	struct stat status;

	return stat("/proc/self/ns/cgroup", &status) < 0 ||
	       status.st_ino == INITIAL_CGROUP_NAMESPACE;
}

/* A mount from outside the cgroup namespace has a root such as "/../..", which names nothing. */
char *cgroup_path(const struct cgroup_mount *mount, const char *below)
{
	const char *root = slice_starts_with(slice_of(mount->root), "/..") ? "" : mount->root;

	return *root || *below ? mem_printf("%s%s", root, below) : mem_string("/");
}

char *cgroup_of_process(const struct cgroup_mount *mount, pid_t pid)
{
	AUTO(buffer) struct buffer text = { 0 };

	if (!mount->folder || !sysfile_read(&text, "/proc/%d/cgroup", pid) || !text.size)
		return NULL;
	return cgroup_parse_membership(mount, text.data);
}

struct cgroup_quota cgroup_read_quota(const char *folder)
{
	AUTO(buffer) struct buffer text = { 0 };
	struct cgroup_quota quota = { 0 };
	char *end;

	if (sysfile_read(&text, "%s/cpu.max", folder)) {
		quota.quota_us = strtoll(buffer_text(&text), &end, 10);
		quota.period_us = strtoll(end, NULL, 10);
	} else if (sysfile_read(&text, "%s/cpu.cfs_quota_us", folder)) {
		quota.quota_us = strtoll(buffer_text(&text), NULL, 10);
		if (quota.quota_us > 0 && sysfile_read(&text, "%s/cpu.cfs_period_us", folder))
			quota.period_us = strtoll(buffer_text(&text), NULL, 10);
	}
	return quota.quota_us > 0 && quota.period_us > 0 ? quota : (struct cgroup_quota){ 0 };
}

struct cpulist cgroup_read_cpuset(const char *folder)
{
	AUTO(buffer) struct buffer text = { 0 };
	struct cpulist cpus = { 0 };

	return (sysfile_read(&text, "%s/cpuset.cpus.effective", folder) ||
		sysfile_read(&text, "%s/cpuset.effective_cpus", folder)) &&
			       cpulist_parse(&cpus, buffer_text(&text))
		       ? cpus
		       : (struct cpulist){ 0 };
}

bool cgroup_read_throttling(const char *folder, int64_t counters[CGROUP_COUNTERS])
{
	AUTO(buffer) struct buffer text = { 0 };

	if (!folder || !sysfile_read(&text, "%s/cpu.stat", folder))
		return false;

	int64_t microseconds = sysfile_number(buffer_text(&text), "throttled_usec ");

	counters[CGROUP_PERIODS] = sysfile_number(buffer_text(&text), "nr_periods ");
	counters[CGROUP_THROTTLED_PERIODS] = sysfile_number(buffer_text(&text), "nr_throttled ");
	counters[CGROUP_THROTTLED_NS] =
		microseconds >= 0 ? microseconds * NS_PER_US
				  : sysfile_number(buffer_text(&text), "throttled_time ");
	return true;
}
