#include "analyzer/analysis/blame/delays.h"

#include "common/base/histogram_set.h"
#include "common/base/idmap.h"
#include "common/base/workers.h"

struct pool_delays {
	struct holder last; /* what its latest starver has held since the list last had it added */
	holder_list starvers;
	int64_t p99_ns, max_ns;
};

struct delays {
	const struct survey *survey;
	struct holders *holders;
	holder_list found;
	struct pool_delays *pools;
	struct histogram_set *lengths; /* by role */
	struct idmap numbers;	       /* among a pool's starvers, from 1 */
	struct store *store;
	struct work_group work;
	int rc;
	struct error err;
};

static void delays_free(struct delays *delays)
{
	for (uint32_t role = 0; role <= delays->survey->role_count; role++)
		free(delays->pools[role].starvers.items);
	histogram_set_free(delays->lengths);
	holders_free(delays->holders);
	free(delays->found.items);
	free(delays->pools);
	idmap_cleanup(&delays->numbers);
	free(delays);
}

static void list_last_starver(struct delays *delays, uint32_t role)
{
	struct pool_delays *pool = &delays->pools[role];
	uint64_t key = (uint64_t)role << 32 | pool->last.utid;

	if (!pool->last.utid)
		return;

	uint32_t number = idmap_get(&delays->numbers, key);

	if (!number) {
		ARRAY_PUSH(pool->starvers)->utid = pool->last.utid;
		idmap_put(&delays->numbers, key, number = pool->starvers.count);
	}
	pool->starvers.items[number - 1].held_ns += pool->last.held_ns;
}

static void end_delay(struct delays *delays, const struct step *step, uint32_t role)
{
	struct pool_delays *pool = &delays->pools[role];

	histogram_set_add(delays->lengths, role, step_duration(step));
	holders_find(delays->holders, step, &delays->found);
	ARRAY_EACH(holder, delays->found) {
		if (!delays_is_other_work(delays->survey, holder->utid, step->to.utid))
			continue;
		if (pool->last.utid != holder->utid) {
			list_last_starver(delays, role);
			pool->last = (struct holder){ .utid = holder->utid };
		}
		pool->last.held_ns += holder->held_ns;
	}
}

FLATTEN static void take_slice(void *state, const struct step *steps, size_t count)
{
	struct delays *delays = state;
	const struct thread_facts *threads = delays->survey->threads;

	EACH_STEP(step, steps, count) {
		if (step_ends_delay(step) && threads[step->to.utid].role)
			end_delay(delays, step, threads[step->to.utid].role);
		holders_take(delays->holders, step);
	}
}

static void prefetch(const void *state, uint32_t utid)
{
	const struct delays *delays = state;

	PREFETCH(&delays->survey->threads[utid].role);
}

static void prefetch_pool(const void *state, uint32_t utid)
{
	const struct delays *delays = state;

	PREFETCH(&delays->pools[delays->survey->threads[utid].role]);
}

static void take_steps(void *state, const struct step *steps, size_t count)
{
	static const struct lookahead pass = { take_slice, prefetch, prefetch_pool };
	const struct delays *delays = state;

	lookahead_take(&pass, state, delays->survey->focus->utid_limit, steps, count);
}

static void walk(void *argument)
{
	struct delays *delays = argument;

	delays->rc = walk_all(delays->store, focus_window(delays->survey->focus), take_steps,
			      delays, &delays->err);
	for (uint32_t role = 1; role <= delays->survey->role_count; role++) {
		AUTO(histogram)
		struct histogram lengths = histogram_set_take(delays->lengths, role);

		list_last_starver(delays, role);
		delays->pools[role].p99_ns = histogram_percentile(&lengths, 99);
		delays->pools[role].max_ns = lengths.max;
	}
	delays->rc = delays->rc ?: histogram_set_check(delays->lengths, &delays->err);
}

struct delays *delays_start(const struct survey *survey, struct store *store)
{
	struct delays *delays = mem_new_apart(1, sizeof(*delays));

	delays->survey = survey;
	delays->store = store;
	delays->holders = holders_new(survey->focus);
	delays->pools = mem_new_apart(survey->role_count + 1, sizeof(*delays->pools));
	delays->lengths = histogram_set_new(survey->role_count + 1);
	workers_add(&delays->work, walk, delays);
	return delays;
}

int delays_finish(struct delays *delays, struct pool *pools, struct error *err)
{
	workers_wait(&delays->work);
	for (uint32_t role = 1; role <= delays->survey->role_count; role++) {
		struct pool_delays *pool = &delays->pools[role];

		pools[role].delay_p99_ns = pool->p99_ns;
		pools[role].delay_max_ns = pool->max_ns;
		pools[role].starvers = pool->starvers;
		pool->starvers = (holder_list){ 0 };
	}

	int rc = delays->rc;

	if (rc < 0)
		*err = delays->err;
	delays_free(delays);
	return rc;
}
