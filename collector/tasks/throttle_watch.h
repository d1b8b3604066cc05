/* Notes the CPU quota that binds the scope, and its throttling, which no tracepoint shows. */
#pragma once

#include "collector/spool/note_buffer.h"
#include "collector/tasks/cgroup.h"

/* A zeroed one is ready for use. */
struct throttle_watch {
	struct cgroup_mount mount;
	char *group;   /* the folder of the scope's cgroup */
	char *limited; /* that group or its ancestor with the tightest quota; NULL for none */
	int64_t last[CGROUP_COUNTERS];	 /* the limited group's counters at the last sample */
	int64_t totals[CGROUP_COUNTERS]; /* summed over all groups that it has followed */
};

/* Watches the group `folder` from now on, or if that is NULL, the group that has the process. */
void throttle_watch_follow(struct throttle_watch *watch, const char *folder, pid_t pid,
			   struct note_buffer *notes);
/* Notes the totals, if there is a quota. */
void throttle_watch_sample(struct throttle_watch *watch, struct note_buffer *notes);
void throttle_watch_cleanup(struct throttle_watch *watch);
