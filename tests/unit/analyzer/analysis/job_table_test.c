#include "tests/unit/analyzer/stories.h"

#define JOBS                                                                                   \
	"SELECT label, (j.start_ts - origin_ts) / 1000000, (j.end_ts - origin_ts) / 1000000, " \
	"running_ns / 1000000, path_ns / 1000000, slack_ns / 1000000 FROM job j, focus "       \
	"ORDER BY upid"

static const char two_compilers[] = "sh: work 10ms; spawn big; spawn small; join\n"
				    "[big] gcc -c big.c: spawn cc1; join; spawn as; join\n"
				    "[small] gcc -c small.c: spawn as; join\n"
				    "cc1: work 60ms; disk 20ms\nas: work 20ms\n";

static void a_driver_and_all_that_it_starts_are_one_job(void)
{
	AUTO(store) struct store *store = simulated_load(two_compilers);

	ASSERT_ROWS(store, JOBS,
		    "sh|0|110|10|10|0 gcc big.c|10|110|80|100|0 gcc small.c|10|30|20|0|80");
}

static void a_window_clips_the_jobs(void)
{
	AUTO(mem) char *story = simulated_story(two_compilers);
	AUTO(store) struct store *store = story_load(story, BETWEEN("20ms", "60ms"));

	ASSERT_ROWS(store,
		    "SELECT label, (j.start_ts - origin_ts) / 1000000, (j.end_ts - origin_ts) / "
		    "1000000, running_ns / 1000000 FROM job j, focus ORDER BY upid",
		    "sh|20|60|0 gcc big.c|20|60|40 gcc small.c|20|30|10");
}

static void an_outsider_is_listed_only_if_it_is_on_the_path(void)
{
	AUTO(store)
	struct store *store = simulated_load("cpus 4\nclient: work 5ms; send 1; receive 2\n"
					     "outside daemon: receive 1; work 40ms; send 2\n"
					     "outside cron: work 20ms\n");

	ASSERT_ROWS(store, "SELECT label, path_ns / 1000000 FROM job ORDER BY upid",
		    "client|5 daemon|40");
}

static void a_job_that_outlives_the_run_has_no_limit_to_its_slack(void)
{
	AUTO(store)
	struct store *store = simulated_load("sh: spawn server; work 50ms\nserver: work 1h\n");
	ASSERT_ROWS(store, JOBS, "sh|0|50|50|50|0 server|0|50|50|0|-");
}

static void a_stage_that_is_held_back_has_no_slack_to_tell(void)
{
	AUTO(store)
	struct store *store =
		simulated_load("cpus 4\nsh: spawn slow; spawn fast; spawn other; join\n"
			       "slow: repeat 50; work 4ms; send 1; end; work 5ms\nfast: repeat 50; "
			       "receive 1; work 1ms; end\n"
			       "other: work 105ms\n");

	ASSERT_ROWS(store, "SELECT label, slack_ns / 1000000 FROM job WHERE NOT path_ns ORDER BY 1",
		    "fast|- other|100 sh|0");
}

SUITE("job_table", TEST(a_stage_that_is_held_back_has_no_slack_to_tell),
      TEST(a_driver_and_all_that_it_starts_are_one_job),
      TEST(a_job_that_outlives_the_run_has_no_limit_to_its_slack), TEST(a_window_clips_the_jobs),
      TEST(an_outsider_is_listed_only_if_it_is_on_the_path));
