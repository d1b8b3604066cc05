/* Control groups, version 1 and 2: who is in one, and the CPU quota that binds it. */
#pragma once

#include "collector/os/sysfile.h"
#include "collector/spool/note_buffer.h"
#include "common/base/error.h"

/* The folder for a path that is one already, or that is as in /proc/PID/cgroup. Free it. */
int cgroup_locate(const char *path, char **folder, struct error *err);
/* Appends the processes in it and in those below it. */
void cgroup_list_members(const char *folder, pid_list *out);

/* Follows the throttling of a scope, which no tracepoint shows. A zeroed one is ready. */
struct throttle_watch {
	char *mount;	  /* of the hierarchy that has the cpu controller */
	char *mount_root; /* the group that is at that place */
	bool is_version_1;
	char *group;	   /* the scope's folder */
	char *limited;	   /* that or the one above it with the tightest quota; NULL for none */
	int64_t last[3];   /* its counters at the last reading */
	int64_t totals[3]; /* as in NOTE_THROTTLE */
};

/* Takes the scope to be in `folder`, or if that is NULL, wherever the process is now. */
void throttle_watch_follow(struct throttle_watch *watch, const char *folder, pid_t pid,
			   struct note_buffer *notes);
/* Notes the counters, if there is a quota. */
void throttle_watch_sample(struct throttle_watch *watch, struct note_buffer *notes);
void throttle_watch_cleanup(struct throttle_watch *watch);
