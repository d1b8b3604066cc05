/*
 * Finds a thread that has a pool's name and only attends to it, as pigz's writer does. It waits for
 * the workers' results. That is no wait for a lock, or they could not all be busy.
 */
#include "analyzer/analysis/survey/internal.h"

/* It has less than this part of a worker's CPU time, and a worker is idle for less than that. */
#define WORK_PARTS 20
#define IDLE_PARTS 4

static uint64_t key_of(const struct survey *survey, uint32_t utid)
{
	return (uint64_t)survey->focus->threads[utid].upid << 32 | survey->threads[utid].role;
}

void attendants_find(struct survey *survey)
{
	struct thread_facts *threads = survey->threads;
	/* By process and role: a busy thread; and one that was busy for as long as another. */
	AUTO(idmap) struct idmap busy = { 0 }, workers = { 0 };

	for (uint32_t utid = 1; utid < survey->focus->utid_limit; utid++) {
		int64_t life_ns = survey_life_ns(survey, &threads[utid]);

		if (!threads[utid].role || threads[utid].is_main || threads[utid].has_own_name ||
		    threads[utid].running_ns - threads[utid].spin_ns <
			    life_ns - life_ns / IDLE_PARTS)
			continue;

		uint32_t other = idmap_get(&busy, key_of(survey, utid));

		if (other && llabs(threads[other].last_active_ts - threads[utid].last_active_ts) <
				     life_ns / IDLE_PARTS)
			idmap_put(&workers, key_of(survey, utid), utid);
		idmap_put(&busy, key_of(survey, utid), utid);
	}
	for (uint32_t utid = 1; utid < survey->focus->utid_limit; utid++) {
		struct thread_facts *thread = &threads[utid];
		uint32_t worker = idmap_get(&workers, key_of(survey, utid));

		if (worker && !thread->is_main && !thread->is_shut_out &&
		    thread->running_ns < threads[worker].running_ns / WORK_PARTS &&
		    2 * thread->running_ns < survey_life_ns(survey, thread))
			thread->is_attendant = thread->is_minor = true;
	}
}
