/* Finds the threads that are stages of a pipeline: they keep handing work to unlike ones. */
#include "analyzer/analysis/survey/internal.h"

/* The stage that limits a pipeline ends at least this many waits for each of its own. */
#define STAGE_LEAD 2
/* A stage lives for at least this part of the life of the one that it feeds. */
#define JOB_PARTS 4
/* A runtime's idle helper runs for less than this part of the program's time. */
#define HELPER_PARTS 100

/* V8's have no names of their own, but their stacks have none of the user's code. */
static bool is_idle_helper(const struct survey *survey, uint32_t utid,
			   const struct thread_facts *feeder)
{
	const struct thread_facts *thread = &survey->threads[utid];
	size_t count;
	const struct sample *samples = samples_of(survey->samples, utid, &count);

	if (thread->is_main || thread->running_ns * HELPER_PARTS >= feeder->running_ns)
		return false;
	for (size_t i = 0; i < count; i++)
		if (samples_stack(survey->samples, samples[i].stack_id)->user)
			return false;
	return count > 0;
}

void stages_find(const struct survey *survey, struct thread_facts *thread)
{
	int64_t count = 0, sides = 0, fed_ns = 0;

	thread->feed_start_ts = INT64_MAX;
	for (int match = 0; match < NAME_MATCHES; match++) {
		const struct feeding *feeding = &thread->feeding[match];
		const struct thread_facts *fed = &survey->threads[feeding->last_utid];

		if (!feeding->count || fed->role == thread->role ||
		    (fed->team == thread->team && !fed->has_own_name && !thread->has_own_name))
			continue;
		if (is_idle_helper(survey, feeding->last_utid, thread))
			continue;
		/* A process that comes and goes is a job, whose output its runner collects. */
		if (thread->is_main &&
		    survey_life_ns(survey, thread) < survey_life_ns(survey, fed) / JOB_PARTS)
			continue;
		count += feeding->count;
		fed_ns += fed->keeps_house || fed->requests < REPEATED_WAKES ? 0 : fed->running_ns;
		/* A greeting at the start does not make a neighbour. */
		sides += (feeding->count > GREETINGS) + (feeding->turns > GREETINGS);
		thread->feed_start_ts = MIN(thread->feed_start_ts, feeding->first_ts);
		thread->feed_end_ts = MAX(thread->feed_end_ts, feeding->last_ts);
	}

	int64_t waits = thread->waited[OTHER_NAME].count + thread->waited[SAME_NAME].count;
	int64_t waited_ns =
		thread->waited[OTHER_NAME].waited_ns + thread->waited[SAME_NAME].waited_ns;
	/* It waits for the rest of each item that is larger than a pipe. But unlike a server of one
	 * request at a time, it works while its neighbours do. */
	bool overlaps = STAGE_LEAD * count >= waits && count >= STAGE_LEAD * REPEATED_WAKES &&
			STAGE_LEAD * waited_ns < fed_ns;

	/* The last at a barrier wakes the main thread each round, and is no stage for that. */
	thread->is_stage = count >= REPEATED_WAKES / 2 && thread->barrier_waits < count &&
			   (count >= STAGE_LEAD * waits || overlaps);
	thread->is_inner_stage = thread->is_stage && sides > 1;
}
