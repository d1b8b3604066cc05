/* Finds fork storms: very many children of one parent, each of which does next to nothing. */
#include "analyzer/analysis/survey/internal.h"

#define LEAST_STORM_CHILDREN 100

static bool is_brief(const struct thread_facts *child)
{
	return child->is_main && child->end_ts != STILL_ALIVE &&
	       child->running_ns < BRIEF_PROCESS_NS && !child->first_child;
}

void storms_find(struct survey *survey)
{
	struct thread_facts *threads = survey->threads;

	for (uint32_t utid = 0; utid < survey->focus->utid_limit; utid++) {
		size_t brief = 0;

		for (uint32_t at = threads[utid].first_child; at; at = threads[at].next_sibling)
			brief += is_brief(&threads[at]);
		for (uint32_t at = threads[utid].first_child; at; at = threads[at].next_sibling)
			threads[at].is_in_storm =
				brief >= LEAST_STORM_CHILDREN && is_brief(&threads[at]);
	}
}
