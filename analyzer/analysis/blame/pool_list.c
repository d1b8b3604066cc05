#include "analyzer/analysis/blame/pool_list.h"

#include "analyzer/analysis/blame/pool_width.h"

/* A pool is a minor one with less than this part of another's CPU time. */
#define MINOR_PARTS 10

struct traffic {
	int64_t exchanges, wakes, running_ns;
	int64_t requests, inner_requests; /* the second from threads of the scope */
};

static void add_thread(const struct survey *survey, uint32_t utid, struct pool *pool,
		       struct traffic *traffic)
{
	const struct thread_facts *thread = &survey->threads[utid];

	if (!pool->threads++ || thread->running_ns > survey->threads[pool->utid].running_ns)
		pool->utid = utid;
	traffic->requests += thread->requests;
	traffic->inner_requests +=
		thread->waited[OTHER_NAME].count + thread->waited[SAME_NAME].count;
	/* Any thread is woken, and wakes another, a few times as it starts and ends. */
	traffic->exchanges += MAX(thread->requests + thread->wakes - 2, 0);
	/* A server may start one for each request. */
	traffic->exchanges += thread->creator != 0;
	traffic->wakes += thread->wakes;
	traffic->running_ns += thread->running_ns;
}

static enum duty duty_of(const struct survey *survey, const struct pool *pool,
			 const struct traffic *traffic, int64_t serving_ns)
{
	if (traffic->exchanges >= REPEATED_WAKES)
		return pool->threads == 1 && 2 * traffic->inner_requests > traffic->requests &&
				       traffic->wakes < REPEATED_WAKES &&
				       traffic->running_ns < serving_ns / MINOR_PARTS
			       ? DUTY_BEHIND
			       : DUTY_SERVES;
	if (survey->subject != SUBJECT_SERVICE)
		return DUTY_NONE;
	/* A pool that is full from the start never waits for a request. */
	if (!serving_ns)
		return DUTY_SERVES;
	return pool->threads > 1 || serving_ns < traffic->running_ns / MINOR_PARTS ? DUTY_UNSEEN
										   : DUTY_NONE;
}

void pool_list_find(const struct survey *survey, struct blame *blame)
{
	AUTO(mem) struct traffic *traffic = mem_new(survey->role_count + 1, sizeof(*traffic));
	int64_t serving_ns = 0;

	blame->pool_limit = survey->role_count + 1;
	blame->pools = mem_new(blame->pool_limit, sizeof(*blame->pools));
	for (uint32_t utid = 0; utid < survey->focus->utid_limit; utid++) {
		uint32_t role = survey->threads[utid].role;

		if (role)
			add_thread(survey, utid, &blame->pools[role], &traffic[role]);
	}
	for (uint32_t role = 1; role <= survey->role_count; role++)
		if (traffic[role].exchanges >= REPEATED_WAKES)
			serving_ns += MAX(traffic[role].running_ns, 1);
	for (uint32_t role = 1; role <= survey->role_count; role++)
		blame->pools[role].duty =
			duty_of(survey, &blame->pools[role], &traffic[role], serving_ns);
	pool_width_find(survey, blame->pools);
}
