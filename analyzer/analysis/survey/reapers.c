/*
 * Python's asyncio and the JVM wait for each job in a thread, which passes the news on. A parent's
 * wait for such a reaper is a wait for a job slot, and the reaper itself takes none. Nor does
 * the process that GNU parallel forks to feed each job.
 */
#include "analyzer/analysis/survey/internal.h"

bool reapers_is_idle_fork(const struct survey *survey, uint32_t utid)
{
	const struct thread_facts *thread = &survey->threads[utid];

	return thread->is_main && !thread->first_child &&
	       thread->name_id == survey->threads[thread->creator].name_id &&
	       thread->running_ns < survey_life_ns(survey, thread) / COMPANION_PARTS;
}

static bool is_idle_thread(const struct survey *survey, const struct thread_facts *thread)
{
	return !thread->is_main && !survey->threads[thread->first_child].is_main &&
	       thread->running_ns <
		       MAX(survey_life_ns(survey, thread) / COMPANION_PARTS, BRIEF_PROCESS_NS);
}

void reapers_find(struct survey *survey)
{
	struct thread_facts *threads = survey->threads;
	AUTO(mem) bool *runs_jobs = mem_new(survey->focus->utid_limit, sizeof(*runs_jobs));

	for (uint32_t utid = 1; utid < survey->focus->utid_limit; utid++)
		runs_jobs[threads[utid].creator] |=
			threads[utid].is_main && threads[utid].launch == LAUNCH_SLOT;
	for (uint32_t utid = 1; utid < survey->focus->utid_limit; utid++) {
		struct thread_facts *thread = &threads[utid];

		if (!(runs_jobs[thread->creator] || threads[thread->creator].is_reaper) ||
		    !(is_idle_thread(survey, thread) ||
		      (thread->launch == LAUNCH_PLAIN && reapers_is_idle_fork(survey, utid))))
			continue;
		thread->is_reaper = true;
		thread->launch = LAUNCH_PLAIN;
		thread->slot_holder = threads[thread->creator].slot_holder;
	}
}
