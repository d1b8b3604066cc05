#include "analyzer/analysis/blame/request_sleeps.h"

#include "analyzer/analysis/blame/reply_sleeps.h"
#include "analyzer/analysis/blame/rhythm.h"
#include "common/base/idmap.h"

/* An event loop's timers give a few such rounds in a row, between its requests. */
#define LEAST_ROUNDS 4

struct sleeper {
	uint32_t rounds; /* of a sleep and a reply, since it last waited for anything else */
	enum sleep_use use;
	int64_t aside_ts;    /* when its present wait for a thread of its process began, or 0 */
	bool has_long_calls; /* so it is judged by those, and not by its sleeps */
	bool has_replied;    /* since its last sleep began, at sleep_ts */
	int64_t sleep_ts, longest_ns; /* the second is of the rounds */
	uint32_t callee; /* if it waits for calls and not for timers: the upid that answers them */
	uint32_t callee_family;
	uint32_t aside_upid;   /* that ended its last brief call between two sleeps */
	uint32_t silent_calls; /* since its last reply */
};

/* The last round of a pool whose reply was seen. */
struct answer {
	enum sleep_use use;
	int64_t ts, round_ns;
	uint32_t callee;
};

/* Whom a pool calls between its requests and its replies. */
struct callee {
	uint32_t upid, family;
	uint32_t calls;	  /* the recent ones, less those to others */
	bool has_clients; /* its family has, so only the upid tells it */
};

struct request_sleeps {
	const struct survey *survey;
	struct sleeper *threads;
	struct relays *relays;
	struct reply_sleeps *replies;
	struct callee *callees; /* by role */
	struct answer *answers; /* by role */
	struct idmap clients;	/* by pair_of(): how often one process has woken another */
	struct idmap
		wakers; /* by waker_key(): how often a process beyond the focus has woken a pool */
	uint32_t *sleep_votes; /* by role: its recent sleeps within requests, less its long waits
				  for anything else */
	uint32_t *last_wakers; /* by utid; those of the focus are in `clients` already, just once */
	uint32_t *last_woken; /* by utid: the upid of the last process beyond the focus that it woke
			       */
};

struct request_sleeps *request_sleeps_new(const struct survey *survey)
{
	struct request_sleeps *sleeps = mem_new(1, sizeof(*sleeps));

	sleeps->survey = survey;
	sleeps->threads = mem_new(survey->focus->utid_limit, sizeof(*sleeps->threads));
	sleeps->relays = relays_new(survey);
	sleeps->replies = reply_sleeps_new(survey, sleeps->relays);
	sleeps->callees = mem_new(survey->role_count + 1, sizeof(*sleeps->callees));
	sleeps->sleep_votes = mem_new(survey->role_count + 1, sizeof(*sleeps->sleep_votes));
	sleeps->answers = mem_new(survey->role_count + 1, sizeof(*sleeps->answers));
	sleeps->last_wakers = mem_new(survey->focus->utid_limit, sizeof(*sleeps->last_wakers));
	sleeps->last_woken = mem_new(survey->focus->utid_limit, sizeof(*sleeps->last_woken));
	return sleeps;
}

void request_sleeps_free(struct request_sleeps *sleeps)
{
	if (!sleeps)
		return;
	free(sleeps->threads);
	reply_sleeps_free(sleeps->replies);
	relays_free(sleeps->relays);
	free(sleeps->callees);
	free(sleeps->answers);
	free(sleeps->last_wakers);
	free(sleeps->last_woken);
	idmap_cleanup(&sleeps->clients);
	idmap_cleanup(&sleeps->wakers);
	free(sleeps->sleep_votes);
	free(sleeps);
}

static uint64_t pair_of(const struct survey *survey, uint32_t client, uint32_t server)
{
	return (uint64_t)survey->focus->threads[client].upid << 32 |
	       survey->focus->threads[server].upid;
}

static uint64_t waker_key(const struct survey *survey, uint32_t waker, uint32_t role)
{
	return (uint64_t)survey->focus->threads[waker].upid << 32 | role;
}

static void count_up(struct idmap *counts, uint64_t key)
{
	uint32_t count = idmap_get(counts, key);

	if (count < REPEATED_WAKES)
		idmap_put(counts, key, count + 1);
}

static void count_request(struct request_sleeps *sleeps, const struct change *woken)
{
	const struct survey *survey = sleeps->survey;
	bool is_known = sleeps->last_wakers[woken->utid] == woken->other;

	sleeps->last_wakers[woken->utid] = woken->other;
	if (!survey->threads[woken->utid].role || (is_known && survey->threads[woken->other].role))
		return;
	count_up(&sleeps->clients, pair_of(survey, woken->other, woken->utid));
	if (!survey->threads[woken->other].role)
		count_up(&sleeps->wakers,
			 waker_key(survey, woken->other, survey->threads[woken->utid].role));
}

/* A wait for a client looks like a call too. What is sent to a log or a helper then is no reply. */
static bool answers_client(const struct request_sleeps *sleeps, const struct change *woken)
{
	const struct survey *survey = sleeps->survey;

	return !survey->threads[woken->utid].role &&
	       survey->focus->threads[woken->utid].upid != sleeps->threads[woken->other].callee &&
	       idmap_get(&sleeps->clients, pair_of(survey, woken->utid, woken->other)) >=
		       REPEATED_WAKES;
}

static void count_call(struct callee *callee, const struct sleeper *caller, uint32_t client_family)
{
	bool has_clients = client_family == caller->callee_family;

	if (has_clients ? callee->upid == caller->callee : callee->family == caller->callee_family)
		callee->calls = MIN(callee->calls + 1, 2 * REPEATED_WAKES);
	else if (callee->calls)
		callee->calls--;
	else
		*callee = (struct callee){ caller->callee, caller->callee_family, 1, has_clients };
}

static bool is_pool_s_callee(const struct request_sleeps *sleeps, const struct change *wait)
{
	const struct survey *survey = sleeps->survey;
	const struct callee *callee = &sleeps->callees[survey->threads[wait->utid].role];

	return callee->calls >= REPEATED_WAKES && wait->other &&
	       (callee->has_clients ? survey->focus->threads[wait->other].upid == callee->upid
				    : survey->threads[wait->other].family == callee->family);
}

/* A pool with a backlog has no long wait for anything but its timers. */
static void count_other_wait(struct request_sleeps *sleeps, const struct step *step)
{
	uint32_t role = sleeps->survey->threads[step->to.utid].role;

	if (unlikely(sleeps->sleep_votes[role]) && step->from.source != WAKE_TIMER &&
	    step_duration(step) * BRIEF_WAIT_PARTS > sleeps->answers[role].round_ns)
		sleeps->sleep_votes[role] -= MIN(sleeps->sleep_votes[role], LEAST_ROUNDS);
}

void request_sleeps_take_wake(struct request_sleeps *sleeps, const struct step *step)
{
	const struct survey *survey = sleeps->survey;
	const struct change *woken = &step->to;
	uint32_t role = survey->threads[woken->other].role;
	struct sleeper *waker = &sleeps->threads[woken->other],
		       *waiter = &sleeps->threads[woken->utid];

	/* A call is told from a wait for work by who ends it, and so needs no backlog. */
	if (waiter->aside_ts && !waiter->callee &&
	    (woken->ts - waiter->aside_ts) * BRIEF_WAIT_PARTS > waiter->aside_ts - waiter->sleep_ts)
		*waiter = (struct sleeper){ .has_long_calls = waiter->aside_upid };
	waiter->aside_ts = 0;
	count_other_wait(sleeps, step);
	relays_end_wait(sleeps->relays, step);
	if (survey->threads[woken->utid].role)
		reply_sleeps_end_wait(sleeps->replies, step);
	if (!woken->other)
		return;
	count_request(sleeps, woken);
	if (rhythm_is_reply(survey, woken) && !survey->threads[woken->utid].role &&
	    idmap_get(&sleeps->clients, pair_of(survey, woken->utid, woken->other)))
		reply_sleeps_take_reply(sleeps->replies, woken->other);
	if (!survey->threads[woken->utid].role && !survey->threads[woken->utid].is_kernel)
		sleeps->last_woken[woken->other] = survey->focus->threads[woken->utid].upid;
	if (!waker->rounds || !rhythm_is_reply(survey, woken) ||
	    survey->focus->threads[woken->utid].upid == waker->aside_upid ||
	    (waker->callee && !answers_client(sleeps, woken)))
		return;
	waker->has_replied = true;
	waker->longest_ns = MAX(waker->longest_ns, woken->ts - waker->sleep_ts);
	if (waker->use != SLEEP_IN_REQUEST)
		waker->use = idmap_get(&sleeps->clients, pair_of(survey, woken->utid, woken->other))
				     ? SLEEP_IN_REQUEST
				     : SLEEP_DOUBTFUL;
	sleeps->answers[role] = (struct answer){ waker->use, woken->ts, woken->ts - waker->sleep_ts,
						 waker->callee };
	/* A client that wakes the pool itself is the mirror image of a callee. */
	if (waker->callee &&
	    idmap_get(&sleeps->wakers, waker_key(survey, woken->utid, role)) < REPEATED_WAKES)
		count_call(&sleeps->callees[role], waker, survey->threads[woken->utid].family);
}

/* Of workers that answer together, only the first wakes the client. */
static void share_answer(struct sleeper *thread, const struct answer *answer, int64_t ts)
{
	int64_t round_ns = ts - thread->sleep_ts;

	if (!thread->rounds || thread->callee != answer->callee ||
	    (ts - answer->ts) * BRIEF_WAIT_PARTS > answer->round_ns ||
	    round_ns > 2 * answer->round_ns || 2 * round_ns < answer->round_ns)
		return;
	thread->has_replied = true;
	thread->use = MAX(thread->use, answer->use);
	thread->longest_ns = MAX(thread->longest_ns, answer->round_ns);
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

/* The upid beyond the focus that ends this wait, if the thread has called it; or else 0. */
static uint32_t callee_of(const struct request_sleeps *sleeps, const struct change *wait)
{
	uint32_t upid = sleeps->survey->focus->threads[wait->other].upid;

	return wait->other && (upid == sleeps->last_woken[wait->utid] ||
			       upid == sleeps->threads[wait->utid].callee)
		       ? upid
		       : 0;
}

static void count_round(struct sleeper *thread, uint32_t callee, bool may_be_sleep, int64_t ts)
{
	/* A reply leaves no event if the client is awake, so a silent round only weakens the case.
	 */
	if (!may_be_sleep || callee != thread->callee ||
	    (!thread->has_replied && (thread->rounds <= 1 || ts > until_ts_of(thread)))) {
		*thread = (struct sleeper){ .rounds = may_be_sleep, .callee = callee };
	} else if (thread->has_replied) {
		thread->rounds = MIN(thread->rounds + 1, 2 * LEAST_ROUNDS);
		thread->silent_calls = 0;
	} else if (!callee || ++thread->silent_calls >= MOST_CALLS) {
		thread->rounds--;
	}
}

struct sleep_verdict request_sleeps_judge(struct request_sleeps *sleeps,
					  const struct change *stretch)
{
	struct sleeper *thread = &sleeps->threads[stretch->utid];
	const struct focus_thread *threads = sleeps->survey->focus->threads;
	uint32_t role = sleeps->survey->threads[stretch->utid].role,
		 *votes = &sleeps->sleep_votes[role];
	const struct answer *answer = &sleeps->answers[role];
	/* The recording's end cuts the last one short. */
	uint32_t callee =
		stretch->source == WAKE_UNKNOWN ? thread->callee : callee_of(sleeps, stretch);
	bool may_be_sleep =
		callee || stretch->source == WAKE_TIMER || stretch->source == WAKE_UNKNOWN;

	if (stretch->source == WAKE_TASK && stretch->other &&
	    threads[stretch->other].upid == threads[stretch->utid].upid) {
		thread->aside_ts = stretch->ts;
		return (struct sleep_verdict){ .use = SLEEP_IDLE };
	}
	if (stretch->other && callee && !thread->callee && thread->rounds &&
	    !thread->has_long_calls) {
		thread->aside_ts = stretch->ts;
		thread->aside_upid = callee;
		return (struct sleep_verdict){ .use = SLEEP_IDLE };
	}
	share_answer(thread, answer, stretch->ts);
	count_round(thread, callee, may_be_sleep, stretch->ts);
	if (stretch->other)
		thread->callee_family = sleeps->survey->threads[stretch->other].family;
	thread->has_replied = false;
	thread->sleep_ts = stretch->ts;

	enum relay_side side =
		relays_judge(sleeps->relays, stretch, sleeps->last_woken[stretch->utid]);

	if (stretch->source == WAKE_TIMER && thread->rounds > LEAST_ROUNDS && thread->use)
		*votes = MIN(*votes + 1, 2 * REPEATED_WAKES);

	/* In a large pool each thread has few rounds, and its peers have shown what they are. */
	struct sleep_verdict verdict = { SLEEP_IDLE, .until_ts = INT64_MAX, .is_call = callee };

	if (is_pool_s_callee(sleeps, stretch) || side == RELAY_CALLEE)
		verdict = (struct sleep_verdict){ SLEEP_IN_REQUEST, INT64_MAX, .is_call = true };
	else if (thread->rounds > LEAST_ROUNDS)
		verdict = (struct sleep_verdict){ thread->use, until_ts_of(thread),
						  .is_call = callee };
	else if (side == RELAY_UNKNOWN)
		verdict.use = SLEEP_DOUBTFUL;
	else if (stretch->source == WAKE_TIMER && *votes >= REPEATED_WAKES && !answer->callee)
		verdict = (struct sleep_verdict){ answer->use,
						  .until_ts = stretch->ts + 2 * answer->round_ns };
	if (stretch->source == WAKE_TIMER && verdict.use != SLEEP_IN_REQUEST) {
		struct sleep_verdict by_place = reply_sleeps_judge(sleeps->replies, stretch);

		verdict = by_place.use > verdict.use ? by_place : verdict;
	}
	if (verdict.use && is_in_event_loop(sleeps->survey, stretch))
		verdict.use = SLEEP_IDLE;
	return verdict;
}
