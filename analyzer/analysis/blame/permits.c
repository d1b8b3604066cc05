#include "analyzer/analysis/blame/permits.h"

#include "analyzer/analysis/blame/rhythm.h"

/* A pool's counts are halved at this many handovers, so that they follow its load. */
#define REMEMBERED_HANDOVERS 64
/* A reply or a request leaves no event if its reader is awake, but one in this many does. */
#define SEEN_PARTS 8

struct bearer {
	int64_t slept_ns; /* if its last wait was a sleep or a call, and it has not replied since */
	bool is_asked;	  /* it has been given a request, and has neither slept nor replied since */
};

struct permit_pool {
	uint32_t handovers, asked, replies; /* the second is of the first */
	int64_t handed_ns, other_ns;	    /* the waits that its threads ended for each other */
	int64_t longest_ns;		    /* of the holders' sleeps */
};

struct permits {
	const struct survey *survey;
	struct bearer *threads;
	struct permit_pool *pools; /* by role */
};

struct permits *permits_new(const struct survey *survey)
{
	struct permits *permits = mem_new(1, sizeof(*permits));

	permits->survey = survey;
	permits->threads = mem_new(survey->focus->utid_limit, sizeof(*permits->threads));
	permits->pools = mem_new(survey->role_count + 1, sizeof(*permits->pools));
	return permits;
}

void permits_free(struct permits *permits)
{
	if (!permits)
		return;
	free(permits->threads);
	free(permits->pools);
	free(permits);
}

static void take_peer_s_wake(struct permit_pool *pool, const struct bearer *waker,
			     const struct bearer *waiter, int64_t waited_ns)
{
	if (!waker->slept_ns) {
		pool->other_ns += waited_ns;
		return;
	}
	pool->handed_ns += waited_ns;
	pool->asked += waiter->is_asked;
	pool->longest_ns = MAX(pool->longest_ns, waker->slept_ns);
	if (++pool->handovers == REMEMBERED_HANDOVERS)
		*pool = (struct permit_pool){ pool->handovers / 2, pool->asked / 2,
					      pool->replies / 2,   pool->handed_ns / 2,
					      pool->other_ns / 2,  pool->longest_ns };
}

void permits_take_step(struct permits *permits, const struct step *step, bool was_call)
{
	const struct thread_facts *facts = permits->survey->threads;
	const struct change *wait = &step->from;
	struct bearer *thread = &permits->threads[step->to.utid];
	uint32_t role = facts[step->to.utid].role;

	if (rhythm_is_reply(permits->survey, &step->to)) {
		permits->threads[step->to.other] = (struct bearer){ 0 };
		permits->pools[facts[step->to.other].role].replies++;
	}
	if (!role || wait->source == WAKE_DISK)
		return;
	if (wait->source == WAKE_TIMER || was_call) {
		*thread = (struct bearer){ .slept_ns = step_duration(step) };
	} else if (wait->source == WAKE_TASK && facts[wait->other].role == role) {
		take_peer_s_wake(&permits->pools[role], &permits->threads[wait->other], thread,
				 step_duration(step));
		/* Of several permits that come back together, the first taker passes the rest on.
		 */
		thread->slept_ns = permits->threads[wait->other].slept_ns;
	} else {
		*thread = (struct bearer){ .is_asked = true };
	}
}

struct sleep_verdict permits_judge(const struct permits *permits, const struct change *wait)
{
	const struct thread_facts *facts = permits->survey->threads;
	const struct permit_pool *pool = &permits->pools[facts[wait->utid].role];

	if (likely(pool->handovers < REPEATED_WAKES) || pool->handed_ns < pool->other_ns ||
	    pool->replies * SEEN_PARTS < pool->handovers)
		return (struct sleep_verdict){ .use = SLEEP_IDLE };

	enum sleep_use use =
		pool->asked * SEEN_PARTS >= pool->handovers ? SLEEP_IN_REQUEST : SLEEP_DOUBTFUL;

	if (wait->source == WAKE_TIMER)
		return (struct sleep_verdict){ use, .until_ts = wait->ts + 2 * pool->longest_ns };
	if (wait->source == WAKE_TASK && facts[wait->other].role == facts[wait->utid].role)
		return (struct sleep_verdict){ use, INT64_MAX, .is_for_permit = true };
	return (struct sleep_verdict){ .use = SLEEP_IDLE };
}
