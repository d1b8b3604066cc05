#include "analyzer/timeline/lookahead.h"

#include "tests/unit/suite.h"

#define STEPS 101

/* The steps have utids from 0, and every third is a wake-up. */
static struct seen {
	size_t taken, out_of_order, unfetched;
	int fetches[STEPS];
} seen;

static void take(void *state UNUSED, const struct step *steps, size_t count)
{
	EACH_STEP(step, steps, count) {
		seen.out_of_order += step->to.utid != seen.taken++;
		seen.unfetched += seen.fetches[step->to.utid] != 12;
	}
}

static void prefetch(const void *state UNUSED, uint32_t utid)
{
	seen.fetches[utid] = 10 * seen.fetches[utid] + 1;
}

static void prefetch_more(const void *state UNUSED, uint32_t utid)
{
	seen.fetches[utid] = 10 * seen.fetches[utid] + 2;
}

static void pass_with(size_t threads)
{
	struct step steps[STEPS];

	seen = (struct seen){ 0 };
	for (uint32_t i = 0; i < STEPS; i++)
		steps[i] = (struct step){ { .state = i % 3 ? STATE_RUNNING : STATE_SLEEPING },
					  { .utid = i } };
	lookahead_take(&(struct lookahead){ take, prefetch, prefetch_more }, NULL, threads, steps,
		       STEPS);
	ASSERT_INT(seen.taken, STEPS);
	ASSERT_INT(seen.out_of_order, 0);
}

static void of_many_threads_those_that_wake_are_fetched_before_their_steps(void)
{
	pass_with(CACHED_THREADS);
	ASSERT_INT(seen.unfetched, STEPS);
	pass_with(CACHED_THREADS + 1);
	ASSERT_INT(seen.unfetched, STEPS - 34);
}

SUITE("lookahead", TEST(of_many_threads_those_that_wake_are_fetched_before_their_steps));
