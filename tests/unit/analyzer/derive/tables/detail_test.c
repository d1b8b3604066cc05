#include "tests/unit/analyzer/stories.h"

static void sched_has_each_time_slice(void)
{
	AUTO(store) struct store *store = story_load(build_story, NULL);

	ASSERT_ROWS(store, "SELECT ts, dur, cpu, utid, end_state FROM sched ORDER BY id",
		    "1000|10|0|1|S 1010|20|0|3|R+ 1030|10|0|2|S 1040|10|0|3|D 1074|16|1|3|Z "
		    "1093|7|0|1|-");
	ASSERT_ROWS(store, "SELECT priority FROM sched WHERE ts IN (1010, 1030) ORDER BY ts",
		    "120 100");
}

static void a_threads_states_tile_its_life(void)
{
	AUTO(store) struct store *store = story_load(build_story, NULL);

	ASSERT_ROWS(store,
		    "SELECT ts, dur, state, cpu, waker_utid FROM thread_state WHERE utid = 3 ORDER "
		    "BY ts",
		    "1005|5|R|-|1 1010|20|Running|0|- 1030|10|R+|-|- 1040|10|Running|0|- "
		    "1050|20|D|-|- 1070|4|R|-|- 1074|16|Running|1|-");
}

static void wakeups_delays_and_waits_are_views_of_the_same_rows(void)
{
	AUTO(store) struct store *store = story_load(build_story, NULL);

	ASSERT_ROWS(store, "SELECT * FROM wakeup ORDER BY ts",
		    "1005|5|3|0|1|task 1028|2|2|0|-|timer 1070|4|3|1|-|disk 1090|3|1|0|3|task");
	ASSERT_ROWS(store, "SELECT ts, dur, kind FROM delay WHERE utid = 3 ORDER BY ts",
		    "1005|5|wakeup 1030|10|preemption 1070|4|wakeup");
	ASSERT_ROWS(
		store, "SELECT ts, dur, utid, state, waker_utid, wake_source FROM wait ORDER BY ts",
		"1000|28|2|S|-|timer 1010|80|1|S|3|task 1040|60|2|S|-|unknown 1050|20|3|D|-|disk");
}

static void a_wakeup_that_the_window_cuts_has_no_length(void)
{
	AUTO(store) struct store *store = story_load(build_story, BETWEEN("60ns", "72ns"));

	ASSERT_ROWS(store, "SELECT ts, dur, cpu FROM wakeup", "1070|-|-");
	ASSERT_ROWS(store, "SELECT ts, dur, state FROM thread_state WHERE utid = 3 ORDER BY ts",
		    "1060|10|D 1070|2|R");
	ASSERT_ROWS(store, "SELECT count(*) FROM delay", "0");
}

static void a_wait_with_no_wakeup_is_unknown(void)
{
	AUTO(store)
	struct store *store = story_load("{'ts':0,'type':'switch','next_tid':10}\n"
					 "{'ts':10,'type':'switch','next_tid':0}\n"
					 "{'ts':25,'type':'switch','next_tid':10}\n"
					 "{'ts':30,'type':'other'}\n",
					 NULL);

	ASSERT_ROWS(store, "SELECT ts, dur, state FROM thread_state ORDER BY ts",
		    "0|10|Running 10|15|unknown 25|5|Running");
	ASSERT_ROWS(store, "SELECT ts, dur, wake_source FROM wakeup", "25|-|unknown");
}

static void a_selection_has_only_its_own_rows(void)
{
	AUTO(store) struct store *store = story_load(build_story, SELECTING("cc"));

	ASSERT_ROWS(store, "SELECT utid, count(*) FROM sched GROUP BY 1", "3|3");
}

SUITE("tables/detail", TEST(sched_has_each_time_slice), TEST(a_threads_states_tile_its_life),
      TEST(wakeups_delays_and_waits_are_views_of_the_same_rows),
      TEST(a_wakeup_that_the_window_cuts_has_no_length), TEST(a_wait_with_no_wakeup_is_unknown),
      TEST(a_selection_has_only_its_own_rows));
