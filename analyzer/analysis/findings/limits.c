#include "analyzer/analysis/findings/limits.h"

#include <math.h>

uint32_t limits_recorded(const struct survey *survey, const struct finding *finding)
{
	const struct thread_facts *threads = survey->threads,
				  *parent = &threads[finding->cause.other];
	uint32_t slots = 1;

	/* Each batch may have a limit of its own. */
	for (uint32_t at = parent->first_child; at; at = threads[at].next_sibling) {
		if (threads[at].launch != LAUNCH_SLOT)
			continue;
		slots = threads[at].slots;
		if (threads[at].start_ts >= finding->start_ts)
			break;
	}
	return parent->jobserver_slots ?: slots;
}

/* The most slots of a runner that is one of its jobs, and does not share its own. */
static uint32_t most_inner_slots(const struct survey *survey, uint32_t parent)
{
	const struct thread_facts *threads = survey->threads;
	uint32_t most = 1;

	for (uint32_t utid = parent + 1; utid < survey->focus->utid_limit; utid++) {
		const struct thread_facts *runner = &threads[threads[utid].creator];

		if (threads[utid].launch == LAUNCH_SLOT && threads[utid].creator != parent &&
		    (!runner->jobserver || runner->jobserver != threads[parent].jobserver) &&
		    thread_descends_from(threads, utid, parent))
			most = MAX(most, threads[utid].slots);
	}
	return most;
}

uint32_t limits_wanted(const struct survey *survey, const struct finding *finding)
{
	uint32_t slots = limits_recorded(survey, finding);
	double used = (double)finding->used_ns / (double)MAX(finding->kind_ns, 1);
	uint32_t each =
		MAX((uint32_t)lround(used / slots), most_inner_slots(survey, finding->cause.other));

	return MAX(howmany(survey->cpus, each), MIN(slots + 1, survey->cpus));
}
