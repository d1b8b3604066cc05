#include "tests/unit/analyzer/analysis/diagnosed.h"

#define BESIDE_A_HOG "outside hog: pin 0; work 1h\n[a] w: pin 0; "

static void threads_that_end_together_with_unequal_work_share_it(void)
{
	DIAGNOSE(run, "main: thread a; thread b; join\n" BESIDE_A_HOG "share q 300; work 1ms; end\n"
		      "[b] w: pin 1; share q 300; work 1ms; end\n");

	ASSERT_INT(run.threads[4].first_sharer, 3);
	/* With the hog they have 1.5 CPUs for 300 ms of work, and without it 2. */
	ASSERT_ROWS(run.store, "SELECT kind, cost_ns BETWEEN 47e6 AND 53e6 FROM finding",
		    "starved|1");
}

static void threads_with_fixed_shares_do_not(void)
{
	DIAGNOSE(run, "main: thread a; thread b; join\n" BESIDE_A_HOG
		      "work 100ms\n[b] w: pin 1; work 50ms\n");

	ASSERT_INT(run.threads[3].first_sharer + run.threads[4].first_sharer, 0);
}

SUITE("sharing", TEST(threads_that_end_together_with_unequal_work_share_it),
      TEST(threads_with_fixed_shares_do_not));
