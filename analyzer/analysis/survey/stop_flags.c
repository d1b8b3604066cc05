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
/* Fewer samples do not show what it does, */
#define LEAST_SAMPLES 10
/* and at most this part of them are in functions that others run too. */
#define SHARED_PARTS 10

#define SEVERAL UINT32_MAX

static bool ends_as_awaited(const struct survey *survey, const struct thread_facts *thread)
{
	return !thread->is_main && !thread->was_killed && thread->awaited_ts &&
	       thread->end_ts != STILL_ALIVE && thread->wakes < REPEATED_WAKES &&
	       thread->requests < REPEATED_WAKES &&
	       thread->done_ts - thread->awaited_ts <=
		       survey_life_ns(survey, thread) / MOMENT_PARTS;
}

/* Its process and the user's function that it was running; or 0. */
static uint64_t key_of(const struct survey *survey, uint32_t utid, const struct sample *sample)
{
	const struct frame *user = samples_stack(survey->samples, sample->stack_id)->user;

	return user && !sample->is_blocked
		       ? (uint64_t)survey->focus->threads[utid].upid << 32 | user->function_id
		       : 0;
}

static void find_runners(const struct survey *survey, struct idmap *runners)
{
	for (uint32_t utid = 1; utid < survey->focus->utid_limit; utid++) {
		size_t count;
		const struct sample *samples = samples_of(survey->samples, utid, &count);

		for (size_t i = 0; i < count; i++) {
			uint64_t key = key_of(survey, utid, &samples[i]);

			if (key)
				idmap_put(runners, key,
					  (idmap_get(runners, key) ?: utid) == utid ? utid
										    : SEVERAL);
		}
	}
}

static bool has_own_work(const struct survey *survey, const struct idmap *runners, uint32_t utid)
{
	size_t count, own = 0, running = 0;
	const struct sample *samples = samples_of(survey->samples, utid, &count);

	for (size_t i = 0; i < count; i++) {
		uint64_t key = key_of(survey, utid, &samples[i]);

		running += !samples[i].is_blocked;
		own += key && idmap_get(runners, key) == utid;
	}
	return own >= LEAST_SAMPLES && (running - own) * SHARED_PARTS <= running;
}

void stop_flags_find(struct survey *survey)
{
	AUTO(idmap) struct idmap runners = { 0 }; /* by process and function */

	for (uint32_t utid = 1; samples_count(survey->samples) && utid < survey->focus->utid_limit;
	     utid++) {
		struct thread_facts *thread = &survey->threads[utid];

		if (!ends_as_awaited(survey, thread))
			continue;
		if (!runners.count)
			find_runners(survey, &runners);
		if (!has_own_work(survey, &runners, utid))
			continue;
		thread->was_killed = thread->was_told_to_stop = true;
		*ARRAY_PUSH(survey->turns) =
			(struct path_turn){ thread->awaited_ts, utid, thread->creator };
	}
}
