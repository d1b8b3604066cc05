#include "tests/unit/analyzer/stories.h"

static void wakeups_and_preemptions_are_kept_apart(void)
{
	AUTO(store) struct store *store = story_load(build_story, NULL);

	ASSERT_ROWS(store,
		    "SELECT utid, kind, count, total_ns, min_ns, mean_ns, max_ns FROM "
		    "delay_summary ORDER BY kind, utid",
		    "-|preemption|1|10|10|10|10 3|preemption|1|10|10|10|10 "
		    "-|wakeup|3|12|3|4|5 1|wakeup|1|3|3|3|3 3|wakeup|2|9|4|4|5");
}

static void the_histogram_is_by_powers_of_two(void)
{
	AUTO(store) struct store *store = story_load(build_story, NULL);

	ASSERT_ROWS(store, "SELECT low_ns, high_ns, wakeups, preemptions FROM delay_histogram",
		    "2|4|1|0 4|8|2|0 8|16|0|1");
}

static void the_histogram_starts_at_zero_and_has_no_holes(void)
{
	AUTO(store)
	struct store *store = story_load("{'ts':0,'type':'switch','next_tid':10}\n"
					 "{'ts':10,'type':'switch','next_tid':0}\n"
					 "{'ts':20,'type':'waking','target_tid':10}\n"
					 "{'type':'switch','next_tid':10}\n"
					 "{'ts':30,'type':'switch','next_tid':0}\n"
					 "{'ts':40,'type':'waking','target_tid':10}\n"
					 "{'ts':48,'type':'switch','next_tid':10}\n"
					 "{'ts':50,'type':'other'}\n",
					 NULL);

	ASSERT_ROWS(store, "SELECT low_ns, high_ns, wakeups FROM delay_histogram",
		    "0|2|1 2|4|0 4|8|0 8|16|1");
}

/* The delays are 1 us, 2 us, and so on up to 1,000 us. */
static void percentiles_are_within_a_hundredth(void)
{
	AUTO(buffer) struct buffer lines = { 0 };

	buffer_add_text(&lines, "{'ts':0,'type':'switch','next_tid':10}\n");
	for (int us = 1; us <= 1000; us++)
		buffer_printf(&lines,
			      "{'ts':'+1us','type':'switch','next_tid':0}\n"
			      "{'ts':'+1us','type':'waking','target_tid':10}\n"
			      "{'ts':'+%dus','type':'switch','next_tid':10}\n",
			      us);
	buffer_add_text(&lines, "{'ts':'+1us','type':'other'}\n");

	AUTO(store) struct store *store = story_load(lines.data, NULL);

	ASSERT_ROWS(
		store,
		"SELECT count, mean_ns, abs(p50_ns - 500e3) <= 5e3, abs(p90_ns - 900e3) <= 9e3, "
		"abs(p99_ns - 990e3) <= 9.9e3, abs(p999_ns - 999e3) <= 9.99e3 FROM delay_summary "
		"WHERE utid IS NULL",
		"1000|500500|1|1|1|1");
}

SUITE("tables/latency", TEST(wakeups_and_preemptions_are_kept_apart),
      TEST(the_histogram_is_by_powers_of_two), TEST(the_histogram_starts_at_zero_and_has_no_holes),
      TEST(percentiles_are_within_a_hundredth));
