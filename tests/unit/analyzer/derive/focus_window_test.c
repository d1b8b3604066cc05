#include "tests/unit/analyzer/capture.h"
#include "tests/unit/analyzer/stories.h"

#define WINDOW "SELECT start_ts, end_ts, wall_start_ts, wall_end_ts FROM focus"

static void assert_window(const char *story, const char *from, const char *to, const char *expected)
{
	AUTO(store) struct store *store = story_load(story, BETWEEN(from, to));

	ASSERT_ROWS(store, WINDOW, expected);
}

static int try_window(const char *story, const char *from, const char *to, struct error *err)
{
	AUTO(store) struct store *store = story_add(NULL, story);

	return focus_set(store, BETWEEN(from, to), true, err);
}

static void times_count_from_the_start_and_stop_at_the_end(void)
{
	assert_window(build_story, "20ns", "30ns", "1020|1030|1020|1030");
	assert_window(build_story, "half", "1h", "1050|1100|1050|1100");
	assert_window(build_story, NULL, "half", "1000|1050|1000|1050");
}

static void a_repeated_mark_spans_from_its_first_to_its_second(void)
{
	assert_window("{'ts':0,'type':'switch','next_tid':10}\n"
		      "{'ts':10,'type':'mark','text':'lap'}\n"
		      "{'ts':25,'type':'mark','text':'lap'}\n"
		      "{'ts':45,'type':'mark','text':'lap'}\n"
		      "{'ts':50,'type':'other'}\n",
		      "lap", "lap", "10|25|10|25");
}

/* The command lives from 20 to 60, in a recording from 0 to 100. */
static void wall_time_is_the_commands_life_unless_the_window_misses_it(void)
{
	static const char story[] = "{'type':'fact','key':'scoped','value':'1'}\n"
				    "{'ts':0,'type':'switch','next_tid':10}\n"
				    "{'ts':20,'type':'fork','child_tid':11}\n"
				    "{'type':'scope','pid':11}\n"
				    "{'type':'switch','next_tid':11}\n"
				    "{'ts':60,'type':'exit'}\n"
				    "{'type':'switch','prev_state':'Z','next_tid':0}\n"
				    "{'ts':100,'type':'other'}\n";

	assert_window(story, NULL, NULL, "0|100|20|60");
	assert_window(story, "40ns", "80ns", "40|80|40|60");
	assert_window(story, "70ns", "80ns", "70|80|70|80");
}

static void a_window_with_no_time_in_it_is_refused(void)
{
	struct error err;

	ASSERT_INT(try_window(build_story, "100ns", NULL, &err), -ERANGE);
	ASSERT_TEXT(err.text, "the window begins at 100ns, outside the recording");
	ASSERT_INT(try_window(build_story, "half", "20ns", &err), -ERANGE);
	ASSERT_TEXT(err.text, "the window is empty: it is from 50ns to 20ns");
	ASSERT_TEXT(err.remedy, "The recording runs from 0 to 100ns.");
}

static void an_unknown_mark_is_refused_with_those_that_exist(void)
{
	struct error err;

	ASSERT_INT(try_window(build_story, NULL, "third", &err), -EINVAL);
	ASSERT_TEXT(err.text, "--to \"third\" is neither a time nor a mark");
	ASSERT_CONTAINS(err.remedy, "The marks are: half.");
}

/* 3e18 ns is 95 years, so two CPUs have 190. */
static void totals_that_would_overflow_are_refused_but_a_part_is_not(void)
{
	static const char story[] = "{'ts':0,'type':'switch','next_tid':10}\n"
				    "{'ts':3000000000000000000,'cpu':1,'type':'other'}\n";
	struct error err;

	ASSERT_INT(try_window(story, NULL, NULL, &err), -EFBIG);
	ASSERT_CONTAINS(err.text, "146 years");
	ASSERT_INT(try_window(story, NULL, "1h", &err), 0);
}

SUITE("focus_window", TEST(times_count_from_the_start_and_stop_at_the_end),
      TEST(a_repeated_mark_spans_from_its_first_to_its_second),
      TEST(wall_time_is_the_commands_life_unless_the_window_misses_it),
      TEST(a_window_with_no_time_in_it_is_refused),
      TEST(an_unknown_mark_is_refused_with_those_that_exist),
      TEST(totals_that_would_overflow_are_refused_but_a_part_is_not));
