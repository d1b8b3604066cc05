/* Each pool's waits for a CPU: their tail, and exactly which other work had the CPU meanwhile. */
#pragma once

#include "analyzer/analysis/blame/blame.h"

struct delays;

/* Has the pool of threads walk the timeline for them. */
struct delays *delays_start(const struct survey *survey, struct store *store);
/* Waits for that, fills in the pools, by role, and frees `delays`. */
int delays_finish(struct delays *delays, struct pool *pools, struct error *err);

/* Whether `holder`, which may be 0, is no part of the service that `utid` belongs to. */
static inline bool delays_is_other_work(const struct survey *survey, uint32_t holder, uint32_t utid)
{
	const struct focus_thread *threads = survey->focus->threads;

	return holder &&
	       (!threads[holder].selected ||
		(survey->subject == SUBJECT_MACHINE && threads[holder].upid != threads[utid].upid &&
		 survey->threads[holder].role != survey->threads[utid].role));
}
