#include "tests/unit/analyzer/analysis/diagnosed.h"

/* The main thread works for 400 ms and sleeps for 200, and then joins the other. */
static bool is_told_to_stop(const char *function, const char *work)
{
	AUTO(mem)
	char *script =
		mem_printf("cpus 2\napp: stack main > plan; thread other; repeat 100; work 4ms; "
			   "sleep 2ms; end; join\n[other] app: stack run > %s; work %s\n",
			   function, work);
	DIAGNOSE(run, script);

	if (run.threads[2].was_told_to_stop)
		CU_ASSERT_DOUBLE_EQUAL(finding_of(&run, KIND_SLEEP)->cost_ns, 200e6, 2e6);
	return run.threads[2].was_told_to_stop;
}

static void a_thread_with_work_of_its_own_that_ends_at_its_join_was_told_to(void)
{
	CU_ASSERT(is_told_to_stop("scrub", "602ms"));
}

static void one_that_goes_on_or_shares_the_work_was_not(void)
{
	CU_ASSERT(!is_told_to_stop("scrub", "650ms"));
	CU_ASSERT(!is_told_to_stop("plan", "602ms"));
}

SUITE("stop_flags", TEST(a_thread_with_work_of_its_own_that_ends_at_its_join_was_told_to),
      TEST(one_that_goes_on_or_shares_the_work_was_not));
