#include "analyzer/analysis/daemons.h"

uint32_t daemons_find_root(const struct survey *survey, uint32_t utid)
{
	while (survey->threads[utid].creator &&
	       !survey->focus->threads[survey->threads[utid].creator].selected)
		utid = survey->threads[utid].creator;
	return utid;
}

void daemons_list(const struct survey *survey, uint32_t *roots)
{
	const struct focus *focus = survey->focus;
	AUTO(mem) bool *serves = mem_new(focus->upid_limit, sizeof(*serves));

	for (uint32_t utid = focus->first_utid; utid < focus->utid_limit; utid++) {
		const struct thread_facts *thread = &survey->threads[utid];

		if (focus->threads[utid].selected || focus->threads[utid].is_self ||
		    thread->is_kernel)
			continue;
		roots[utid] = roots[thread->creator] ?: focus->threads[utid].upid;
		serves[roots[utid]] |= thread->wakes_focus;
	}
	for (uint32_t utid = focus->first_utid; utid < focus->utid_limit; utid++)
		roots[utid] = serves[roots[utid]] ? roots[utid] : 0;
}

bool daemons_adopt(const struct survey *survey, const bool *wanted, struct focus_thread *threads)
{
	const struct focus *focus = survey->focus;
	AUTO(mem) bool *is_wanted = mem_new(focus->upid_limit, sizeof(*is_wanted));
	AUTO(mem) uint32_t *roots = mem_new(focus->utid_limit, sizeof(*roots));
	bool has_any = false;

	daemons_list(survey, roots);
	for (uint32_t utid = focus->first_utid; utid < focus->utid_limit; utid++)
		is_wanted[roots[utid]] |= wanted[utid];
	for (uint32_t utid = focus->first_utid; utid < focus->utid_limit; utid++) {
		if (roots[utid] && is_wanted[roots[utid]])
			has_any = threads[utid].selected = true;
	}
	return has_any;
}

bool daemons_started_for(const struct survey *survey, uint32_t utid, uint32_t client)
{
	const struct thread_facts *worker = &survey->threads[utid];

	return worker->is_main && worker->creator &&
	       worker->start_ts > survey->threads[client].start_ts &&
	       worker->end_ts <= survey->threads[client].end_ts;
}
