/* Finds, from their samples, the threads that run functions which no other of their process does.
 */
#include "analyzer/analysis/survey/internal.h"

/* Fewer samples do not show what a thread does, */
#define LEAST_SAMPLES 10
/* and at most this part of them are in functions that others run too. */
#define SHARED_PARTS 10

#define SEVERAL UINT32_MAX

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

void own_work_find(struct survey *survey)
{
	AUTO(idmap) struct idmap runners = { 0 }; /* by process and function */

	if (!samples_count(survey->samples))
		return;
	find_runners(survey, &runners);
	for (uint32_t utid = 1; utid < survey->focus->utid_limit; utid++)
		survey->threads[utid].has_own_work = has_own_work(survey, &runners, utid);
}
