#include "analyzer/analysis/blame/reply_sleeps.h"

#include <fnmatch.h>

/* The calls in which a thread waits for descriptors, and so perhaps for requests. */
#define POLLING_CALLS "@(*poll*|*select*|io_uring_enter)"

struct sleeper {
	int64_t woken_ts;
	int64_t slept_ns; /* its last wait, if that was a sleep and no reply has followed */
	bool is_asked;	  /* since its last reply, something other than a timer has woken it */
	bool was_blind;	  /* that sleep was sampled, in a call that takes no request */
};

struct sleepy_pool {
	uint32_t answered; /* its recent sleeps that a reply followed, less those that none did */
	uint32_t asked;	   /* how many of them followed a request */
	int64_t longest_ns;
	bool is_blind;
};

struct reply_sleeps {
	const struct survey *survey;
	const struct relays *relays;
	struct sleeper *threads;
	struct sleepy_pool *pools; /* by role */
};

struct reply_sleeps *reply_sleeps_new(const struct survey *survey, const struct relays *relays)
{
	struct reply_sleeps *sleeps = mem_new(1, sizeof(*sleeps));

	sleeps->survey = survey;
	sleeps->relays = relays;
	sleeps->threads = mem_new(survey->focus->utid_limit, sizeof(*sleeps->threads));
	sleeps->pools = mem_new(survey->role_count + 1, sizeof(*sleeps->pools));
	return sleeps;
}

void reply_sleeps_free(struct reply_sleeps *sleeps)
{
	if (!sleeps)
		return;
	free(sleeps->threads);
	free(sleeps->pools);
	free(sleeps);
}

void reply_sleeps_end_wait(struct reply_sleeps *sleeps, const struct step *step)
{
	struct sleeper *thread = &sleeps->threads[step->to.utid];
	struct sleepy_pool *pool = &sleeps->pools[sleeps->survey->threads[step->to.utid].role];
	int64_t woken_ts = thread->woken_ts;

	thread->woken_ts = step->to.ts;
	/* On its way to the reply, it may meet a lock or the disk. */
	if (step->from.source != WAKE_TIMER &&
	    step_duration(step) * BRIEF_WAIT_PARTS < thread->slept_ns)
		return;
	pool->answered -= thread->slept_ns && pool->answered;
	if (step->from.source != WAKE_TIMER) {
		*thread = (struct sleeper){ step->to.ts, .is_asked = true };
		return;
	}

	const struct sample *sample =
		samples_of_wait(sleeps->survey->samples, &step->from, woken_ts, step->to.ts);

	thread->slept_ns = step_duration(step);
	thread->was_blind =
		sample && sample->call && fnmatch(POLLING_CALLS, sample->call, FNM_EXTMATCH) != 0;
}

void reply_sleeps_take_reply(struct reply_sleeps *sleeps, uint32_t utid)
{
	struct sleeper *thread = &sleeps->threads[utid];
	struct sleepy_pool *pool = &sleeps->pools[sleeps->survey->threads[utid].role];

	if (thread->slept_ns) {
		pool->answered = MIN(pool->answered + 1, 2 * REPEATED_WAKES);
		pool->asked = MIN(pool->asked + thread->is_asked, REPEATED_WAKES);
		pool->longest_ns = MAX(pool->longest_ns, thread->slept_ns);
		pool->is_blind |= thread->was_blind;
	}
	*thread = (struct sleeper){ .woken_ts = thread->woken_ts };
}

struct sleep_verdict reply_sleeps_judge(const struct reply_sleeps *sleeps,
					const struct change *sleep)
{
	uint32_t role = sleeps->survey->threads[sleep->utid].role;
	const struct sleepy_pool *pool = &sleeps->pools[role];

	if (MIN(pool->answered, pool->asked) < REPEATED_WAKES)
		return (struct sleep_verdict){ SLEEP_IDLE, .until_ts = INT64_MAX };

	/* A client may pause between its requests, or sleep in each job that it fetches. */
	bool is_sure = pool->is_blind && !relays_has_connected(sleeps->relays, role);

	return (struct sleep_verdict){ is_sure ? SLEEP_IN_REQUEST : SLEEP_DOUBTFUL,
				       .until_ts = sleep->ts + 2 * pool->longest_ns };
}
