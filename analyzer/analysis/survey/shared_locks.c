/*
 * A writer lets all the readers go at once, as the last thread at a barrier does. Stacks tell the
 * two apart.
 */
#include <fnmatch.h>

#include "analyzer/analysis/survey/internal.h"

#define WAITING_FUNCTIONS "*@(pthread_rwlock_*lock|RwLock::@(read|write)_contended|ReadWriteLock)*"
/* At most this part of a thread's sampled waits are for anything else. */
#define OTHER_PARTS 10

static bool is_at_shared_lock(const struct stack *stack)
{
	for (uint32_t i = 0; i < stack->count && (!i || stack->frames[i - 1] != stack->user); i++)
		if (fnmatch(WAITING_FUNCTIONS, stack->frames[i]->function, FNM_EXTMATCH) == 0)
			return true;
	return false;
}

/* `answers` is by stack_id: 1 for no, and 2 for yes. */
static bool waits_at_shared_lock(const struct survey *survey, uint32_t utid, struct idmap *answers)
{
	size_t count, waits = 0, others = 0;
	const struct sample *samples = samples_of(survey->samples, utid, &count);

	for (const struct sample *sample = samples; sample < samples + count; sample++) {
		if (!sample->is_blocked || !sample->stack_id)
			continue;
		if (!idmap_get(answers, sample->stack_id))
			idmap_put(answers, sample->stack_id,
				  1 + is_at_shared_lock(
					      samples_stack(survey->samples, sample->stack_id)));
		waits++;
		others += idmap_get(answers, sample->stack_id) == 1;
	}
	return waits && others * OTHER_PARTS <= waits;
}

void shared_locks_find(struct survey *survey)
{
	AUTO(idmap) struct idmap answers = { 0 };

	for (uint32_t utid = 1; survey->subject == SUBJECT_JOB && utid < survey->focus->utid_limit;
	     utid++) {
		struct thread_facts *thread = &survey->threads[utid];

		if (!thread->marks.count || !waits_at_shared_lock(survey, utid, &answers))
			continue;
		thread->waited[SAME_NAME].count += thread->barrier_waits;
		thread->barrier_waits = 0;
		thread->marks.count = 0;
	}
}
