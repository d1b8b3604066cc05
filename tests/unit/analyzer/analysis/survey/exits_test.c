#include "tests/unit/analyzer/analysis/diagnosed.h"

static void exit_group_kills_the_threads_that_are_left(void)
{
	DIAGNOSE(run, "cpus 4\napp: thread worker; background busy; background asleep; join; work "
		      "1ms; exit_group\n"
		      "worker: work 50ms\nbusy: work 1h\nasleep: sleep 1h\n");

	ASSERT_INT(run.threads[1].was_killed + run.threads[2].was_killed, 0);
	ASSERT_INT(run.threads[3].ender, 1);
	ASSERT_INT(run.threads[4].ender, 1);
}

static void threads_that_end_at_the_instant_of_their_join_were_not_killed(void)
{
	DIAGNOSE(run, "app: thread w; thread w; join\nw: work 50ms\n");

	ASSERT_INT(run.threads[2].was_killed + run.threads[3].was_killed, 0);
}

static void a_worker_that_ends_just_after_its_joined_peer_was_not_killed(void)
{
	DIAGNOSE(run, "cpus 4\napp: thread w-0; background w-1; join; work 100us; exit_group\n"
		      "w-0: work 50ms\nw-1: work 50020us\n");

	ASSERT_INT(run.threads[3].was_killed, false);
}

/* The slower is still on its way out as the process ends. Even shares of 400 ms would save 100. */
static void the_work_of_a_joined_worker_that_dies_last_is_needed(void)
{
	DIAGNOSE(run, "cpus 2\napp: thread w-0; background w-1; join; work 100us; exit_group\n"
		      "w-0: repeat 100; work 1ms; barrier b 2; end\n"
		      "w-1: repeat 100; work 3ms; barrier b 2; end; work 1ms\n");

	CU_ASSERT_DOUBLE_EQUAL(finding_of(&run, KIND_STRAGGLER)->cost_ns, 100e6, 2e6);
}

static void a_ticker_that_once_woke_the_ender_was_killed_all_the_same(void)
{
	DIAGNOSE(run, "cpus 2\napp: background ticker; receive go; work 400ms; exit_group\n"
		      "ticker: work 5ms; send go; forever; sleep 10ms; end\n");

	CU_ASSERT(run.threads[2].was_killed);
	ASSERT_INT(finding_of(&run, KIND_SERIAL)->cost_ns / (10 * NS_PER_MS), 20);
}

SUITE("exits", TEST(a_ticker_that_once_woke_the_ender_was_killed_all_the_same),
      TEST(the_work_of_a_joined_worker_that_dies_last_is_needed),
      TEST(exit_group_kills_the_threads_that_are_left),
      TEST(threads_that_end_at_the_instant_of_their_join_were_not_killed),
      TEST(a_worker_that_ends_just_after_its_joined_peer_was_not_killed));
