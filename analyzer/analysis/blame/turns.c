#include "analyzer/analysis/blame/turns.h"

#include "analyzer/analysis/blame/rhythm.h"

/* A pool's sums are halved at this many requests, so that they follow its load. */
#define REMEMBERED_REQUESTS 64
/* A request that comes in this part of the time that it should is a client's answer. */
#define ACCEPT_PARTS 4

struct taker {
	bool has_replied;  /* ever */
	bool is_asked;	   /* it has had a request, and has not replied yet */
	int64_t waited_ns; /* for peers, since then */
	/* The last wait for a request: its own, or that of the peers that passed the turn to it. */
	int64_t lull_start_ts, lull_end_ts;
};

/* Its threads' waits for each other. */
struct turn_pool {
	uint32_t requests;	     /* that had some */
	int64_t within_ns, other_ns; /* the first between a request and its reply */
};

struct turns {
	const struct survey *survey;
	const struct pool *sizes; /* by role */
	struct taker *threads;
	struct turn_pool *pools; /* by role */
};

struct turns *turns_new(const struct survey *survey, const struct pool *pools)
{
	struct turns *turns = mem_new(1, sizeof(*turns));

	turns->survey = survey;
	turns->sizes = pools;
	turns->threads = mem_new(survey->focus->utid_limit, sizeof(*turns->threads));
	turns->pools = mem_new(survey->role_count + 1, sizeof(*turns->pools));
	/* A process for one request has no earlier one to show. */
	for (uint32_t utid = 0; utid < survey->focus->utid_limit; utid++)
		turns->threads[utid].has_replied =
			survey->threads[utid].is_main && pools[survey->threads[utid].role].width;
	return turns;
}

void turns_free(struct turns *turns)
{
	if (!turns)
		return;
	free(turns->threads);
	free(turns->pools);
	free(turns);
}

/* One that never replies hands out work, or does it for another. */
static bool is_for_peer(const struct turns *turns, const struct change *wait)
{
	const struct thread_facts *thread = &turns->survey->threads[wait->utid],
				  *other = &turns->survey->threads[wait->other];

	return wait->source == WAKE_TASK && wait->other != wait->utid &&
	       other->role == thread->role && !thread->is_carrier &&
	       turns->threads[wait->other].has_replied;
}

/* A request leaves no event if its reader is awake. Processes that serve pass each other no work.
 */
static bool has_request(const struct turns *turns, uint32_t utid)
{
	return turns->threads[utid].is_asked || turns->survey->threads[utid].is_main;
}

static void take_reply(struct turns *turns, uint32_t utid)
{
	struct turn_pool *pool = &turns->pools[turns->survey->threads[utid].role];
	int64_t waited_ns = turns->threads[utid].waited_ns;

	turns->threads[utid].has_replied = true;
	turns->threads[utid].is_asked = false;
	turns->threads[utid].waited_ns = 0;
	pool->within_ns += waited_ns;
	if (waited_ns && ++pool->requests >= REMEMBERED_REQUESTS)
		*pool = (struct turn_pool){ pool->requests / 2, pool->within_ns / 2,
					    pool->other_ns / 2 };
}

void turns_take_step(struct turns *turns, const struct step *step)
{
	const struct survey *survey = turns->survey;
	struct taker *thread = &turns->threads[step->to.utid];
	uint32_t role = survey->threads[step->to.utid].role;
	struct turn_pool *pool = &turns->pools[role];

	if (rhythm_is_reply(survey, &step->to) &&
	    survey->threads[step->to.utid].name_id != survey->threads[step->to.other].name_id)
		take_reply(turns, step->to.other);
	if (!role)
		return;
	if (is_for_peer(turns, &step->from)) {
		const struct taker *waker = &turns->threads[step->from.other];
		int64_t lull_ns = waker->lull_end_ts - MAX(waker->lull_start_ts, step->from.ts);
		bool is_within =
			has_request(turns, step->to.utid) && 2 * lull_ns < step_duration(step);

		*(is_within ? &thread->waited_ns : &pool->other_ns) += step_duration(step);
		thread->lull_start_ts = waker->lull_start_ts;
		thread->lull_end_ts = waker->lull_end_ts;
	} else if (rhythm_is_request(survey, &step->from) &&
		   survey->threads[step->from.other].role != role) {
		/* A reply leaves no event if the client is awake. But N threads that take turns at
		 * accepting wait for the turn about N times as long as for the request. */
		if (step_duration(step) * pool_size(&turns->sizes[role]) * ACCEPT_PARTS <
		    thread->waited_ns)
			take_reply(turns, step->to.utid);
		pool->other_ns += thread->waited_ns;
		*thread = (struct taker){ thread->has_replied, .is_asked = true,
					  .lull_start_ts = step->from.ts,
					  .lull_end_ts = step->to.ts };
	}
}

bool turns_is_for_lock(const struct turns *turns, const struct change *wait)
{
	const struct turn_pool *pool = &turns->pools[turns->survey->threads[wait->utid].role];

	return pool->requests >= REPEATED_WAKES / 2 && pool->within_ns > pool->other_ns &&
	       has_request(turns, wait->utid) && turns->threads[wait->utid].has_replied &&
	       is_for_peer(turns, wait);
}
