/*
 * Follows the cgroup of each of a model's threads. A new thread is in its creator's cgroup, unless
 * it is first seen in another: clone3() can start it there with no move.
 *
 * Cgroups are numbered from 1 as they appear, a parent before its children. 0 is "not known".
 */
#pragma once

#include "analyzer/model/model.h"
#include "common/base/interner.h"

struct cgroup_move {
	int64_t ts;
	uint32_t cgroup;
	uint32_t previous; /* the thread's move before this one, from 1; or 0 */
};

struct cgroup_history {
	uint32_t creator;   /* a utid, or 0 */
	uint32_t first;	    /* its cgroup before any move; 0 if that is its creator's */
	uint32_t last_move; /* from 1; or 0 */
};

/* A zeroed one is empty. */
struct cgroups {
	struct interner paths;
	ARRAY(uint32_t) parents;	      /* by cgroup - 1 */
	ARRAY(struct cgroup_history) threads; /* by utid; it may be shorter than the model's */
	ARRAY(struct cgroup_move) moves;
};

void cgroups_cleanup(struct cgroups *cgroups);
/* The number of the cgroup, which is added with its ancestors if it is new. 0 for a bad path. */
uint32_t cgroups_add(struct cgroups *cgroups, struct slice path);
/* Takes forks and EVENT_CGROUP after the model has, and ignores other events. */
void cgroups_feed(struct cgroups *cgroups, const struct model *model, const struct event *event);
/* Gives every thread a history of its own, so that cgroups_at() need not look at its creator's. */
void cgroups_finish(struct cgroups *cgroups, const struct model *model);
/* The cgroup that the thread was in at `ts`. */
uint32_t cgroups_at(const struct cgroups *cgroups, const struct model *model, uint32_t utid,
		    int64_t ts);

static inline struct slice cgroups_path(const struct cgroups *cgroups, uint32_t cgroup)
{
	return cgroups->paths.texts.items[cgroup - 1];
}
