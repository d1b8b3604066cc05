/*
 * Finds threads that work until they are told to stop. Setting a flag leaves no event, so the join
 * that follows seems to wait for all that the thread has done:
 *
 *	main      plan ........................ done = 1, join . exit
 *	scrubber  while (!done) scrub ......................... ends
 *
 * Threads that share one task end together too. But one with work of its own, which it does with no
 * word to any other, hardly ends by chance just as its creator begins to wait for it.
 */
#include "analyzer/analysis/survey/internal.h"

/* It ends within this part of its life from the start of that wait. */
#define MOMENT_PARTS 100

static bool ends_as_awaited(const struct survey *survey, const struct thread_facts *thread)
{
	return !thread->is_main && !thread->was_killed && thread->awaited_ts &&
	       thread->end_ts != STILL_ALIVE && thread->wakes < REPEATED_WAKES &&
	       thread->requests < REPEATED_WAKES &&
	       thread->done_ts - thread->awaited_ts <=
		       survey_life_ns(survey, thread) / MOMENT_PARTS;
}

void stop_flags_find(struct survey *survey)
{
	for (uint32_t utid = 1; utid < survey->focus->utid_limit; utid++) {
		struct thread_facts *thread = &survey->threads[utid];

		if (!thread->has_own_work || !ends_as_awaited(survey, thread))
			continue;
		thread->was_killed = thread->was_told_to_stop = true;
		*ARRAY_PUSH(survey->turns) =
			(struct path_turn){ thread->awaited_ts, utid, thread->creator };
	}
}
