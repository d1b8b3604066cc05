/*
 * The cgroups of a recording, and which one each thread was in. They are numbered from 1 here, a
 * parent before its children. 0 is "not known".
 */
#pragma once

#include "analyzer/derive/focus.h"
#include "common/base/array.h"

struct mapped_cgroup {
	int64_t id; /* its cgroup_id */
	uint32_t parent;
	bool was_throttled; /* by its own quota */
};

struct cgroup_stay {
	int64_t ts;
	uint32_t utid, cgroup;
};

struct cgroup_map {
	const struct focus *focus;
	ARRAY(struct mapped_cgroup) cgroups; /* empty if the recording tells of none */
	uint32_t *of_processes;		     /* by upid */
	uint32_t *first_stays;		     /* by utid: from 1, or 0 for none */
	ARRAY(struct cgroup_stay) stays;     /* by thread and then time */
};

/*
 * `map` is zeroed, and borrows the focus. Unless a quota ran out, no thread's cgroup is known
 * before cgroup_map_add_threads().
 */
int cgroup_map_read(struct cgroup_map *map, struct store *store, const struct focus *focus,
		    struct error *err);
int cgroup_map_add_threads(struct cgroup_map *map, struct store *store, struct error *err);
void cgroup_map_cleanup(struct cgroup_map *map);

/* The number of the cgroup with that cgroup_id. */
uint32_t cgroup_map_number(const struct cgroup_map *map, int64_t id);
/* The cgroup that the thread was in at `ts`. */
uint32_t cgroup_map_at(const struct cgroup_map *map, uint32_t utid, int64_t ts);
/* The time of the thread's first move after `ts`, or INT64_MAX. */
int64_t cgroup_map_next_move(const struct cgroup_map *map, uint32_t utid, int64_t ts);
/* That cgroup or its nearest ancestor whose quota ever ran out; or 0. */
uint32_t cgroup_map_nearest_throttled(const struct cgroup_map *map, uint32_t cgroup);
