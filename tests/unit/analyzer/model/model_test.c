/* A recording's start and stop, as stories whose answers were worked out on paper. */
#include "tests/unit/analyzer/model/lines.h"

static void threads_that_never_switch_are_counted_and_idle_is_not(void)
{
	STORY("{'type':'fact','key':'await_start','value':'1'}\n",
	      LINE(0, "task", ",'tid':1,'state':'R','last_cpu':0"), LINE(0, "task", ",'tid':2"),
	      LINE(1, "other", ",'tid':1"), LINE(1, "other", ",'cpu':1,'tid':0"),
	      LINE(10, "start", ""), WAKE(20, 1, 0), END(50));

	ASSERT_ROWS(
		store,
		"SELECT tid, running_ns, sleeping_ns FROM thread_summary JOIN thread USING (utid)",
		"1|40|0 2|0|40");
}

static void events_before_the_start_only_set_the_first_states(void)
{
	STORY(FACT("await_start", "1"), SWITCH(0, 0, "R", 1), SWITCH(5, 0, "S", 2),
	      LINE(10, "start", ""), WAKE(14, 0, 1), END(20));

	ASSERT_ROWS(store, STATES_OF(1), "10|4|S 14|6|R");
	ASSERT_ROWS(store, STATES_OF(2), "10|10|Running");
}

static void events_after_the_stop_are_left_out(void)
{
	STORY(SWITCH(0, 0, "R", 1), END(10), SWITCH(15, 0, "S", 2));

	ASSERT_ROWS(store, "SELECT start_ts, end_ts FROM recording", "0|10");
	ASSERT_ROWS(store, "SELECT tid FROM thread", "1");
}

static void a_thread_that_has_exited_ends_at_the_stop(void)
{
	STORY(SWITCH(0, 0, "R", 1), LINE(8, "exit", ""), END(10));

	ASSERT_ROWS(store, "SELECT end_ts FROM thread", "10");
}

SUITE("model", TEST(threads_that_never_switch_are_counted_and_idle_is_not),
      TEST(events_before_the_start_only_set_the_first_states),
      TEST(events_after_the_stop_are_left_out), TEST(a_thread_that_has_exited_ends_at_the_stop));
