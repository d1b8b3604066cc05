/*
 * When each CPU quota held its threads back. No event says so, and the kernel's counters are read
 * only now and then, so the timeline gives the moments and the counters give the amount.
 *
 * A "limit" is a cgroup whose quota ran out, numbered from 1. A recording that does not tell each
 * thread's cgroup has at most one limit, which covers its scope.
 */
#pragma once

#include "analyzer/derive/cgroup_map.h"

struct throttle {
	int64_t from_ts, to_ts;
	uint32_t limit; /* whose quota had run out */
};

typedef ARRAY(struct throttle) throttle_list;

struct limit {
	int64_t cgroup_id; /* 0 for the scope's */
	uint32_t parent;   /* the nearest limit above it, or 0 */
	/* Its own and its ancestors', in order and apart. Where two overlap, the earlier counts. */
	throttle_list throttles;
};

struct throttling {
	struct cgroup_map map;
	ARRAY(struct limit) limits; /* empty if no quota ran out; item 0 is unused */
	uint32_t *of_cgroups;	    /* by the map's number: the nearest limit, or 0 */
	bool *is_in_scope;	    /* by utid; NULL if the map tells each thread's limit */
};

/* `throttling` is zeroed, and borrows the focus. It walks the timeline only if a quota ran out. */
int throttling_find(struct throttling *throttling, struct store *store, const struct focus *focus,
		    struct error *err);
void throttling_cleanup(struct throttling *throttling);

/* The nearest limit over the thread at `ts`, or 0. */
uint32_t throttling_limit_of(const struct throttling *throttling, uint32_t utid, int64_t ts);
/* The limit's first throttle that ends after `ts`, or NULL. `limit` may be 0. */
const struct throttle *throttling_next(const struct throttling *throttling, uint32_t limit,
				       int64_t ts);
/* For how much of that stretch the threads under the limit were held back. */
int64_t throttling_overlap(const struct throttling *throttling, uint32_t limit, int64_t from_ts,
			   int64_t to_ts);

/* How much of a stretch in which the thread was queued is a quota's doing. */
static inline int64_t throttling_held_ns(const struct throttling *throttling, uint32_t utid,
					 int64_t from_ts, int64_t to_ts)
{
	return unlikely(throttling->limits.count)
		       ? throttling_overlap(throttling,
					    throttling_limit_of(throttling, utid, from_ts), from_ts,
					    to_ts)
		       : 0;
}
