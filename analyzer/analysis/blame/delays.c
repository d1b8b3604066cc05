#include "analyzer/analysis/blame/delays.h"

#include "common/base/histogram.h"
#include "common/base/idmap.h"

struct pool_delays {
	struct histogram lengths;
	holder_list starvers;
};

struct delays {
	const struct survey *survey;
	struct holders *holders;
	holder_list found;
	struct pool_delays *pools;
	struct idmap numbers; /* among a pool's starvers, from 1 */
};

struct delays *delays_new(const struct survey *survey)
{
	struct delays *delays = mem_new(1, sizeof(*delays));

	delays->survey = survey;
	delays->holders = holders_new(survey->focus);
	delays->pools = mem_new(survey->role_count + 1, sizeof(*delays->pools));
	return delays;
}

void delays_free(struct delays *delays)
{
	if (!delays)
		return;
	for (uint32_t role = 0; role <= delays->survey->role_count; role++) {
		histogram_cleanup(&delays->pools[role].lengths);
		free(delays->pools[role].starvers.items);
	}
	holders_free(delays->holders);
	free(delays->found.items);
	free(delays->pools);
	idmap_cleanup(&delays->numbers);
	free(delays);
}

static void end_delay(struct delays *delays, const struct step *step, uint32_t role)
{
	struct pool_delays *pool = &delays->pools[role];

	histogram_add(&pool->lengths, step_duration(step));
	holders_find(delays->holders, step, &delays->found);
	ARRAY_EACH(holder, delays->found) {
		if (!delays_is_other_work(delays->survey, holder->utid, step->to.utid))
			continue;

		uint64_t key = (uint64_t)role << 32 | holder->utid;
		uint32_t number = idmap_get(&delays->numbers, key);

		if (!number) {
			ARRAY_PUSH(pool->starvers)->utid = holder->utid;
			idmap_put(&delays->numbers, key, number = pool->starvers.count);
		}
		pool->starvers.items[number - 1].held_ns += holder->held_ns;
	}
}

void delays_take_step(struct delays *delays, const struct step *step)
{
	uint32_t role = delays->survey->threads[step->to.utid].role;

	if (role && step_ends_delay(step))
		end_delay(delays, step, role);
	holders_take(delays->holders, step);
}

void delays_finish(struct delays *delays, struct pool *pools)
{
	for (uint32_t role = 1; role <= delays->survey->role_count; role++) {
		struct pool_delays *pool = &delays->pools[role];

		pools[role].delay_p99_ns = histogram_percentile(&pool->lengths, 99);
		pools[role].delay_max_ns = pool->lengths.max;
		pools[role].starvers = pool->starvers;
		pool->starvers = (holder_list){ 0 };
	}
}
