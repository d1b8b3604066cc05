#include "analyzer/analysis/blame/permits.h"

#include "analyzer/analysis/blame/rhythm.h"

/* A pool's counts are halved at this many handovers, so that they follow its load. */
#define REMEMBERED_HANDOVERS 64
/* A reply or a request leaves no event if its reader is awake, but one in this many does. */
#define SEEN_PARTS 8

/* What a thread has done since its last wait began. Each upid is of another process. */
struct bearer {
	int64_t held_ns; /* that wait's length, if it was a sleep or a call and no reply has
			    followed */
	uint32_t callee; /* the upid that ended it, if it was such a call */
	uint32_t called; /* the upid that it has woken */
	bool was_handed; /* a peer ended it */
	bool passes_on;	 /* as a holder, or as one whom a holder woke */
	bool is_asked;	 /* it has been given a request, and has only waited for peers since */
};

struct permit_pool {
	uint32_t handovers, asked, replies; /* the first by holders themselves */
	int64_t handed_ns, other_ns;	    /* the waits that its threads ended for each other */
	int64_t longest_ns;		    /* of the holders' sleeps */
	uint32_t callee;		    /* of the last holder that replied to another process */
	uint32_t sure_callee;		    /* likewise, while its permits were contended */
};

struct permits {
	const struct survey *survey;
	struct bearer *threads;
	bool *have_served;	   /* by utid: it has replied as a holder, which a namesake in the
				      background never does */
	struct permit_pool *pools; /* by role */
};

struct permits *permits_new(const struct survey *survey)
{
	struct permits *permits = mem_new(1, sizeof(*permits));

	permits->survey = survey;
	permits->threads = mem_new(survey->focus->utid_limit, sizeof(*permits->threads));
	permits->have_served = mem_new(survey->focus->utid_limit, sizeof(bool));
	permits->pools = mem_new(survey->role_count + 1, sizeof(*permits->pools));
	return permits;
}

void permits_free(struct permits *permits)
{
	if (!permits)
		return;
	free(permits->threads);
	free(permits->have_served);
	free(permits->pools);
	free(permits);
}

static void take_peer_s_wake(struct permit_pool *pool, const struct bearer *waker,
			     const struct bearer *waiter, int64_t waited_ns)
{
	if (!waker->passes_on) {
		pool->other_ns += waited_ns;
		return;
	}
	pool->handed_ns += waited_ns;
	pool->asked += waiter->is_asked;
	pool->longest_ns = MAX(pool->longest_ns, waker->held_ns);
	if (!waker->held_ns || ++pool->handovers < REMEMBERED_HANDOVERS)
		return;
	pool->handovers /= 2;
	pool->asked /= 2;
	pool->replies /= 2;
	pool->handed_ns /= 2;
	pool->other_ns /= 2;
}

static bool is_contended(const struct permit_pool *pool)
{
	return pool->handovers >= REPEATED_WAKES && pool->handed_ns >= pool->other_ns &&
	       pool->replies * SEEN_PARTS >= pool->handovers;
}

/* One that answers the process that it has waited for was waiting for its client. */
static void take_word(struct permits *permits, uint32_t utid, uint32_t upid)
{
	struct permit_pool *pool = &permits->pools[permits->survey->threads[utid].role];
	struct bearer *sender = &permits->threads[utid];

	if (sender->held_ns && sender->callee != upid) {
		pool->replies++;
		permits->have_served[utid] = true;
		pool->callee = sender->callee;
		pool->sure_callee = is_contended(pool) ? pool->callee : pool->sure_callee;
	}
	*sender = (struct bearer){ .called = upid, .was_handed = sender->was_handed };
}

/* The upid that ends the wait, if the thread has just woken that process; or 0. */
static uint32_t callee_of(const struct permits *permits, const struct change *wait)
{
	uint32_t upid = permits->survey->focus->threads[wait->other].upid;

	return wait->other && upid == permits->threads[wait->utid].called ? upid : 0;
}

void permits_take_step(struct permits *permits, const struct step *step)
{
	const struct survey *survey = permits->survey;
	const struct change *wait = &step->from;
	struct bearer *thread = &permits->threads[step->to.utid];
	uint32_t role = survey->threads[step->to.utid].role;
	struct permit_pool *pool = &permits->pools[role];

	if (rhythm_is_reply(survey, &step->to) &&
	    survey->threads[step->to.utid].name_id != survey->threads[step->to.other].name_id)
		take_word(permits, step->to.other, survey->focus->threads[step->to.utid].upid);
	if (!role || wait->source == WAKE_DISK)
		return;
	if (wait->source == WAKE_TASK && survey->threads[wait->other].role == role) {
		const struct bearer *waker = &permits->threads[wait->other];

		take_peer_s_wake(pool, waker, thread, step_duration(step));
		/* Of several permits that come back together, the first taker passes the rest on.
		 */
		thread->passes_on = waker->passes_on;
		thread->was_handed = !thread->held_ns;
		/* What it sent before its turn was no call under the permit. */
		thread->called = 0;
		return;
	}

	/* An answer may come in pieces. */
	if (thread->callee && wait->other &&
	    survey->focus->threads[wait->other].upid == thread->callee)
		return;

	uint32_t callee = callee_of(permits, wait);

	if (wait->source == WAKE_TIMER ||
	    (callee && (thread->was_handed || callee == pool->callee)))
		*thread = (struct bearer){ step_duration(step), callee, .passes_on = true };
	else
		*thread = (struct bearer){ .is_asked = true };
}

void permits_judge(const struct permits *permits, const struct change *wait,
		   struct sleep_verdict *verdict)
{
	const struct thread_facts *facts = permits->survey->threads;
	const struct permit_pool *pool = &permits->pools[facts[wait->utid].role];
	bool is_for_peer =
		wait->source == WAKE_TASK && facts[wait->other].role == facts[wait->utid].role;

	if (unlikely(pool->sure_callee) && wait->other && !is_for_peer) {
		if (permits->survey->focus->threads[wait->other].upid == pool->sure_callee)
			*verdict = (struct sleep_verdict){ SLEEP_IN_REQUEST, INT64_MAX,
							   .is_call = true };
		else if (verdict->use == SLEEP_DOUBTFUL)
			verdict->use = SLEEP_IDLE;
	}
	if (likely(!is_contended(pool)) || !permits->have_served[wait->utid])
		return;

	enum sleep_use use = pool->callee || pool->asked * SEEN_PARTS >= pool->handovers
				     ? SLEEP_IN_REQUEST
				     : SLEEP_DOUBTFUL;

	if (is_for_peer)
		*verdict = (struct sleep_verdict){ use, INT64_MAX, .is_for_permit = true };
	else if (wait->source == WAKE_TIMER && !pool->callee && use > verdict->use)
		*verdict =
			(struct sleep_verdict){ use, .until_ts = wait->ts + 2 * pool->longest_ns };
}
