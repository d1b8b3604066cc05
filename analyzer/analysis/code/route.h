/*
 * The critical path as the thread of the focus that it is on at each moment. While it is beyond the
 * focus, where no stack is known, that is the thread that waits for it: an fsync is critical while
 * the kernel's journal thread works for it.
 */
#pragma once

#include "analyzer/analysis/survey/survey.h"
#include "common/base/spill.h"

struct route {
	bool exists; /* a service has none */
	int64_t length_ns;
	bool *has_sample; /* by samples_index(): it was taken on the path */

	/* Private to route.c. */
	struct spill *spill;
	struct spill_list stays; /* the last first */
	size_t blocks_left, records_left;
	const struct stay *records;
	void *buffer;
	int64_t now;
	uint32_t utid;	   /* that it is on now, or 0 */
	int64_t *spent_ns; /* by utid, up to now */
};

/* `route` is zeroed. */
int route_find(struct route *route, struct store *store, const struct survey *survey,
	       const struct samples *samples, struct error *err);
void route_cleanup(struct route *route);

/* The thread's time on the path before `ts`, which never goes back from one call to the next. */
int64_t route_time_until(struct route *route, uint32_t utid, int64_t ts);
/* Reports a failure of any route_time_until() so far. */
int route_check(const struct route *route, struct error *err);
