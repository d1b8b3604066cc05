/* Which thread the critical path is on at each moment, for a pass that goes forward in time. */
#pragma once

#include "analyzer/analysis/survey/survey.h"
#include "common/base/spill.h"

/* From `ts` until the next hop, the path is on `utid`; that is 0 where it is not known. */
struct hop {
	int64_t ts;
	uint32_t utid, waiter; /* as in struct path_sink */
};

struct hops {
	struct hop current;
	int64_t next_ts; /* of the hop after it, or INT64_MAX */

	struct spill *spill;
	struct spill_list list; /* the last hop first */
	size_t block, left;
	const struct hop *records;
	void *buffer;
	bool is_shared; /* the spill and the list are another's */
};

/* Follows the path, and leaves `current` at its start. `hops` is zeroed. */
int hops_find(struct hops *hops, const struct survey *survey, struct store *store,
	      struct error *err);
/* A second reader of the same path, before the first has moved on. */
void hops_share(struct hops *hops, const struct hops *first);
void hops_cleanup(struct hops *hops);
/* Moves on to the hop at next_ts. */
void hops_advance(struct hops *hops);
