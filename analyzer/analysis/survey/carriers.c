/*
 * Go's runtime moves goroutines among a process's threads, and parks a thread that has none. Such a
 * wait looks like one for a lock or for a stage, and is neither. Stacks tell which threads those
 * are.
 */
#include "analyzer/analysis/survey/internal.h"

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

void carriers_find(struct survey *survey)
{
	const struct focus *focus = survey->focus;

	if (survey->subject != SUBJECT_JOB || !samples_count(survey->samples))
		return;

	AUTO(mem) bool *parks = mem_new(focus->upid_limit, sizeof(*parks));

	for (uint32_t utid = focus->first_utid; utid < focus->utid_limit; utid++)
		parks[focus->threads[utid].upid] =
			parks[focus->threads[utid].upid] || has_parked(survey->samples, utid);
	for (uint32_t utid = focus->first_utid; utid < focus->utid_limit; utid++)
		survey->threads[utid].is_carrier =
			parks[focus->threads[utid].upid] && !survey->threads[utid].has_own_name;
}
