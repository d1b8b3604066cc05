/*
 * Finds fork storms: very many children of one parent, each of which does next to nothing. A
 * subshell is such a child if all that it starts does next to nothing too.
 */
#include "analyzer/analysis/survey/internal.h"

#define LEAST_STORM_CHILDREN 100

void storms_find(struct survey *survey)
{
	struct thread_facts *threads = survey->threads;
	uint32_t limit = survey->focus->utid_limit;
	AUTO(mem) bool *is_brief = mem_new(limit, sizeof(*is_brief));
	AUTO(mem) uint32_t *brief_children = mem_new(limit, sizeof(*brief_children));

	/* Children are numbered after their parents. */
	for (uint32_t utid = limit; utid-- > 1;) {
		const struct thread_facts *thread = &threads[utid];

		is_brief[utid] = thread->role && thread->is_main && thread->end_ts != STILL_ALIVE &&
				 thread->running_ns < BRIEF_PROCESS_NS;
		for (uint32_t at = thread->first_child; at; at = threads[at].next_sibling) {
			is_brief[utid] &= is_brief[at];
			brief_children[utid] += is_brief[at];
		}
	}
	for (uint32_t utid = 1; utid < limit; utid++) {
		uint32_t creator = threads[utid].creator;

		if (is_brief[utid])
			threads[utid].storm_parent = brief_children[creator] >= LEAST_STORM_CHILDREN
							     ? creator
							     : threads[creator].storm_parent;
	}
}
