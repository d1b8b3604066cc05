#include "analyzer/analysis/survey/carriers.h"

#define PARKING_FUNCTION "runtime.futexsleep"
#define PARKING_DEPTH 3

static bool has_parked(const struct samples *samples, uint32_t utid)
{
	size_t count;
	const struct sample *first = samples_of(samples, utid, &count);

	for (size_t i = 0; i < count; i++) {
		const struct stack *stack = samples_stack(samples, first[i].stack_id);

		for (uint32_t depth = 0;
		     first[i].is_blocked && depth < MIN(stack->count, PARKING_DEPTH); depth++)
			if (strcmp(stack->frames[depth]->function, PARKING_FUNCTION) == 0)
				return true;
	}
	return false;
}

static bool is_monitor(const struct thread_facts *threads, uint32_t utid)
{
	const struct thread_facts *thread = &threads[utid];
	uint32_t first = threads[thread->creator].first_child;

	if (!thread->has_backed_off || thread->is_main || thread->has_own_name ||
	    !threads[thread->creator].is_main)
		return false;
	/* A shell may have started processes before it made way for the program. */
	while (first && threads[first].is_main)
		first = threads[first].next_sibling;
	return first == utid;
}

void carriers_find(struct survey *survey)
{
	const struct focus *focus = survey->focus;

	if (survey->subject != SUBJECT_JOB)
		return;

	AUTO(mem) bool *parks = mem_new(focus->upid_limit, sizeof(*parks));

	for (uint32_t utid = focus->first_utid; utid < focus->utid_limit; utid++)
		parks[focus->threads[utid].upid] = parks[focus->threads[utid].upid] ||
						   is_monitor(survey->threads, utid) ||
						   has_parked(survey->samples, utid);
	for (uint32_t utid = focus->first_utid; utid < focus->utid_limit; utid++)
		survey->threads[utid].is_carrier =
			parks[focus->threads[utid].upid] && !survey->threads[utid].has_own_name;
}
