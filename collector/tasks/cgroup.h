/* Reads control groups of version 1 and 2. A group is named by its folder. */
#pragma once

#include "collector/os/sysfile.h"
#include "common/base/error.h"

/* Where the hierarchy with the cpu controller is mounted. A zeroed one has not been found. */
struct cgroup_mount {
	char *folder;
	char *root; /* the path of the group that is mounted there; "" for the top one */
	bool is_version_1;
};

/* The group may use quota_us of CPU time in each period. Both are 0 if it has no quota. */
struct cgroup_quota {
	int64_t quota_us, period_us;
};

/* The counters of cpu.stat, in the order of NOTE_THROTTLE's values. */
enum {
	CGROUP_PERIODS,
	CGROUP_THROTTLED_PERIODS,
	CGROUP_THROTTLED_NS,
	CGROUP_COUNTERS,
};

/* Looks in /proc/self/mountinfo, unless the mount has been found already. */
void cgroup_mount_find(struct cgroup_mount *mount);
/* The same for the text of that file, which it overwrites. */
void cgroup_mount_parse(struct cgroup_mount *mount, char *mountinfo);
void cgroup_mount_cleanup(struct cgroup_mount *mount);

/* The mounted hierarchy's number, as in /proc/self/cgroup; or -1. */
int cgroup_hierarchy_id(const struct cgroup_mount *mount);
/* False in a cgroup namespace, where paths begin at the namespace's top cgroup. */
bool cgroup_paths_are_global(void);
/* The path of the group at `below` under the mount's folder: "" or "/a/b". The caller frees it. */
char *cgroup_path(const struct cgroup_mount *mount, const char *below);

/* The folder of a process's group, which the caller frees, or NULL. */
char *cgroup_of_process(const struct cgroup_mount *mount, pid_t pid);
/* The same for the text of /proc/PID/cgroup, which it overwrites. */
char *cgroup_parse_membership(const struct cgroup_mount *mount, char *lines);
/* `path` is a folder, or a path as in /proc/PID/cgroup. The caller frees *folder. */
int cgroup_locate(const char *path, char **folder, struct error *err);

bool cgroup_exists(const char *folder);
/* Appends the processes in the group and in all groups below it. */
void cgroup_list_members(const char *folder, pid_list *out);
struct cgroup_quota cgroup_read_quota(const char *folder);
/* The CPUs that the group's cpuset allows; none if it has no cpuset of its own. */
struct cpulist cgroup_read_cpuset(const char *folder);
/* False if `folder` is NULL or has no cpu.stat. */
bool cgroup_read_throttling(const char *folder, int64_t counters[CGROUP_COUNTERS]);
