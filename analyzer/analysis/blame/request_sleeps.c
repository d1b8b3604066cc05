#include "analyzer/analysis/blame/request_sleeps.h"

#include "analyzer/analysis/blame/rhythm.h"
#include "common/base/idmap.h"

/* An event loop's timers give a few such rounds in a row, between its requests. */
#define LEAST_ROUNDS 4

struct sleeper {
	uint32_t rounds; /* of a sleep and a reply, since it last waited for anything else */
	enum sleep_use use;
	bool has_replied;	      /* since its last sleep began, at sleep_ts */
	int64_t sleep_ts, longest_ns; /* the second is of the rounds */
};

struct request_sleeps {
	const struct survey *survey;
	struct sleeper *threads;
	struct idmap clients; /* by pair_of(): which processes have woken which */
};

struct request_sleeps *request_sleeps_new(const struct survey *survey)
{
	struct request_sleeps *sleeps = mem_new(1, sizeof(*sleeps));

	sleeps->survey = survey;
	sleeps->threads = mem_new(survey->focus->utid_limit, sizeof(*sleeps->threads));
	return sleeps;
}

void request_sleeps_free(struct request_sleeps *sleeps)
{
	if (!sleeps)
		return;
	free(sleeps->threads);
	idmap_cleanup(&sleeps->clients);
	free(sleeps);
}

static uint64_t pair_of(const struct survey *survey, uint32_t client, uint32_t server)
{
	return (uint64_t)survey->focus->threads[client].upid << 32 |
	       survey->focus->threads[server].upid;
}

void request_sleeps_take_wake(struct request_sleeps *sleeps, const struct change *woken)
{
	const struct survey *survey = sleeps->survey;
	struct sleeper *waker = &sleeps->threads[woken->other];

	if (!woken->other)
		return;
	if (survey->threads[woken->utid].role)
		idmap_put(&sleeps->clients, pair_of(survey, woken->other, woken->utid), 1);
	if (!waker->rounds || !rhythm_is_reply(survey, woken))
		return;
	waker->has_replied = true;
	waker->longest_ns = MAX(waker->longest_ns, woken->ts - waker->sleep_ts);
	if (waker->use != SLEEP_IN_REQUEST)
		waker->use = idmap_get(&sleeps->clients, pair_of(survey, woken->utid, woken->other))
				     ? SLEEP_IN_REQUEST
				     : SLEEP_DOUBTFUL;
}

/* An event loop is free for a new request, whichever timer ends its wait. */
static bool is_in_event_loop(const struct survey *survey, const struct change *stretch)
{
	size_t count;
	const struct sample *samples =
		samples_between(survey->samples, stretch->utid, 0, stretch->ts, &count);

	while (count && !samples[count - 1].is_blocked)
		count--;
	return count && samples[count - 1].call &&
	       slice_starts_with(slice_of(samples[count - 1].call), "epoll");
}

static int64_t until_ts_of(const struct sleeper *thread)
{
	return thread->sleep_ts + 2 * thread->longest_ns;
}

struct sleep_verdict request_sleeps_judge(struct request_sleeps *sleeps,
					  const struct change *stretch, enum wake_source source)
{
	struct sleeper *thread = &sleeps->threads[stretch->utid];
	/* The recording's end cuts the last one short. */
	bool may_be_sleep = source == WAKE_TIMER || source == WAKE_UNKNOWN;

	/* A reply leaves no event if the client is awake, so a silent round only weakens the case.
	 */
	if (!may_be_sleep ||
	    (!thread->has_replied && (thread->rounds <= 1 || stretch->ts > until_ts_of(thread))))
		*thread = (struct sleeper){ .rounds = may_be_sleep };
	else
		thread->rounds = thread->has_replied ? MIN(thread->rounds + 1, 2 * LEAST_ROUNDS)
						     : thread->rounds - 1;
	thread->has_replied = false;
	thread->sleep_ts = stretch->ts;
	if (thread->rounds <= LEAST_ROUNDS || is_in_event_loop(sleeps->survey, stretch))
		return (struct sleep_verdict){ SLEEP_IDLE, 0 };
	return (struct sleep_verdict){ thread->use, until_ts_of(thread) };
}
