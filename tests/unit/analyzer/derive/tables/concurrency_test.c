#include "tests/unit/analyzer/stories.h"

static void each_level_has_its_exact_time(void)
{
	AUTO(store) struct store *store = story_load(build_story, NULL);

	ASSERT_ROWS(store,
		    "SELECT running, runnable, io, unknown, dur FROM concurrency_level ORDER BY 1, "
		    "2, 3",
		    "0|0|1|0|20 0|1|0|0|17 1|0|0|0|58 1|1|0|0|5");
}

static void the_buckets_tell_when_outside_work_ran(void)
{
	AUTO(store) struct store *store = story_load(build_story, NULL);

	ASSERT_ROWS(store,
		    "SELECT min(ts), max(ts + dur), min(outside), min(runnable), max(running) FROM "
		    "concurrency WHERE outside",
		    "1030|1040|1.0|1.0|0.0");
}

/* 9,995 ns take 1,000 buckets of 10 ns. The thread runs from 0 to 13, and from 9,991 to the end. */
static void a_bucket_has_the_mean_and_the_last_is_shorter(void)
{
	AUTO(store)
	struct store *store = story_load("{'ts':0,'type':'switch','next_tid':10}\n"
					 "{'ts':13,'type':'switch','next_tid':0}\n"
					 "{'ts':9991,'type':'waking','target_tid':10}\n"
					 "{'type':'switch','next_tid':10}\n"
					 "{'ts':9995,'type':'other'}\n",
					 NULL);

	ASSERT_ROWS(store, "SELECT ts, dur, round(running, 6) FROM concurrency WHERE running",
		    "0|10|1.0 10|10|0.3 9990|5|0.8");
	ASSERT_ROWS(store, "SELECT count(*), sum(dur) FROM concurrency", "1000|9995");
}

/* While one thread runs, another is woken every 10 ns, until 20 are queued. */
static void levels_above_the_common_ones_are_counted_too(void)
{
	AUTO(buffer) struct buffer lines = { 0 };

	buffer_add_text(&lines, "{'ts':0,'type':'switch','next_tid':10}\n");
	for (int i = 1; i <= 20; i++)
		buffer_printf(&lines,
			      "{'ts':%d,'type':'fork','child_tid':%d}\n{'type':'wakeup_new','"
			      "target_tid':%d}\n",
			      10 * i, 10 + i, 10 + i);
	buffer_add_text(&lines, "{'ts':207,'type':'other'}\n");

	AUTO(store) struct store *store = story_load(lines.data, NULL);

	ASSERT_ROWS(store,
		    "SELECT running, runnable, dur FROM concurrency_profile WHERE runnable >= 15",
		    "1|15|10 1|16|10 1|17|10 1|18|10 1|19|10 1|20|7");
}

SUITE("tables/concurrency", TEST(each_level_has_its_exact_time),
      TEST(the_buckets_tell_when_outside_work_ran),
      TEST(a_bucket_has_the_mean_and_the_last_is_shorter),
      TEST(levels_above_the_common_ones_are_counted_too));
