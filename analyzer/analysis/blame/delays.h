/* Each pool's waits for a CPU: their tail, and exactly which other work had the CPU meanwhile. */
#pragma once

#include "analyzer/analysis/blame/blame.h"

struct delays;

struct delays *delays_new(const struct survey *survey);
void delays_free(struct delays *delays);
/* Takes every step. */
void delays_take_step(struct delays *delays, const struct step *step);
/* Fills in the pools, by role. */
void delays_finish(struct delays *delays, struct pool *pools);

/* Whether `holder`, which may be 0, is no part of the service that `utid` belongs to. */
static inline bool delays_is_other_work(const struct survey *survey, uint32_t holder, uint32_t utid)
{
	const struct focus_thread *threads = survey->focus->threads;

	return holder &&
	       (!threads[holder].selected ||
		(survey->subject == SUBJECT_MACHINE && threads[holder].upid != threads[utid].upid &&
		 survey->threads[holder].role != survey->threads[utid].role));
}
