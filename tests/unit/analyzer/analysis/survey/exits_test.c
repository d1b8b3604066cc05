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

SUITE("exits", TEST(exit_group_kills_the_threads_that_are_left),
      TEST(threads_that_end_at_the_instant_of_their_join_were_not_killed),
      TEST(a_worker_that_ends_just_after_its_joined_peer_was_not_killed));
