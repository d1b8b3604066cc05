#include "analyzer/analysis/code/short_runs.h"

/* By chance, one thread in twenty misses every sample for this many periods. */
#define MAX_PERIODS 3

/* Kin whose running times are in one octave. */
static uint64_t likeness_of(struct short_run run, bool of_twins)
{
	return (uint64_t)(of_twins ? run.kinship.twins : run.kinship.kin) << 9 |
	       (uint64_t)of_twins << 8 | (uint64_t)__builtin_clzll(run.running_ns | 1);
}

bool short_runs_lend(run_lenders *lenders, struct short_run run, const struct sample *list,
		     size_t count)
{
	size_t before = lenders->count;

	for (size_t i = 0; i < count; i++)
		for (int of_twins = 0; of_twins < 2 && !list[i].is_blocked; of_twins++)
			*ARRAY_PUSH(*lenders) =
				(struct run_lender){ likeness_of(run, of_twins), &list[i] };
	return lenders->count > before;
}

static int compare(const void *left, const void *right)
{
	const struct run_lender *a = left, *b = right;

	return COMPARE(a->likeness, b->likeness) ?: COMPARE(a->sample->ts, b->sample->ts) ?: COMPARE(a->sample, b->sample);
}

void short_runs_sort(run_lenders *lenders)
{
	ARRAY_SORT(*lenders, compare);
}

static const struct sample *find_nearest(const run_lenders *lenders, struct short_run run,
					 bool of_twins)
{
	uint64_t likeness = likeness_of(run, of_twins);
	size_t low = 0, high = lenders->count;
	const struct sample *best = NULL;

	while (low < high) {
		size_t middle = low + (high - low) / 2;
		const struct run_lender *lender = &lenders->items[middle];

		if ((COMPARE(lender->likeness, likeness) ?: COMPARE(lender->sample->ts, run.ts)) <
		    0)
			low = middle + 1;
		else
			high = middle;
	}
	for (size_t i = low - (low > 0); i < MIN(low + 1, lenders->count); i++) {
		const struct sample *sample = lenders->items[i].sample;

		if (lenders->items[i].likeness == likeness &&
		    llabs(sample->ts - run.ts) <=
			    (best ? llabs(best->ts - run.ts) : MAX_LENDER_DISTANCE_NS))
			best = sample;
	}
	return best;
}

const struct sample *short_runs_borrow(const run_lenders *lenders, struct short_run run)
{
	const struct sample *best =
		find_nearest(lenders, run, true) ?: find_nearest(lenders, run, false);

	return best && run.running_ns / MAX_PERIODS <= best->period_ns ? best : NULL;
}
