#include "analyzer/analysis/daemons.h"

uint32_t daemons_find_root(const struct survey *survey, uint32_t utid)
{
	while (survey->threads[utid].creator &&
	       !survey->focus->threads[survey->threads[utid].creator].selected)
		utid = survey->threads[utid].creator;
	return utid;
}

bool daemons_adopt(const struct survey *survey, const bool *wanted, struct focus_thread *threads)
{
	const struct focus *focus = survey->focus;
	AUTO(mem) bool *serves = mem_new(focus->upid_limit, sizeof(*serves));
	AUTO(mem) bool *is_wanted = mem_new(focus->upid_limit, sizeof(*is_wanted));
	AUTO(mem) uint32_t *roots = mem_new(focus->utid_limit, sizeof(*roots));
	bool has_any = false;

	for (uint32_t utid = focus->first_utid; utid < focus->utid_limit; utid++) {
		const struct thread_facts *thread = &survey->threads[utid];

		if (threads[utid].selected || threads[utid].is_self || thread->is_kernel)
			continue;
		roots[utid] = roots[thread->creator] ?: threads[utid].upid;
		serves[roots[utid]] |= thread->wakes_focus;
		is_wanted[roots[utid]] |= wanted[utid];
	}
	for (uint32_t utid = focus->first_utid; utid < focus->utid_limit; utid++) {
		if (roots[utid] && serves[roots[utid]] && is_wanted[roots[utid]])
			has_any = threads[utid].selected = true;
	}
	return has_any;
}
