/* What each CPU runs, and the gaps in that, as stories whose answers were worked out on paper. */
#include "tests/unit/analyzer/model/lines.h"

static void a_missing_switch_is_a_gap(void)
{
	STORY(SWITCH(0, 0, "R", 1), WAKE(10, 0, 9),
	      LINE(50, "switch", ",'prev_tid':2,'next_tid':0"), END(60));

	ASSERT_ROWS(store, "SELECT cpu, ts, dur, cause FROM gap", "0|10|40|missing_switch");
	ASSERT_ROWS(store, STATES_OF(1), "0|10|Running 10|50|unknown");
}

static void lost_events_are_a_gap_and_a_warning(void)
{
	STORY(SWITCH(0, 0, "R", 1), WAKE(10, 0, 9), LINE(40, "lost", ",'count':7"),
	      LINE(40, "switch", ",'prev_tid':1,'next_tid':0"), END(60));

	ASSERT_ROWS(store, "SELECT ts, dur, cause, lost_events FROM gap", "10|30|lost_events|7");
	ASSERT_ROWS(store, "SELECT count(*) FROM warning WHERE text LIKE '7 events were lost%'",
		    "1");
}

static void a_silent_cpu_is_not_idle(void)
{
	STORY("{'type':'fact','key':'online_cpus','value':'2,5'}\n", SWITCH(0, 5, "R", 1),
	      SWITCH(10, 5, "S", 0), END(30));

	ASSERT_ROWS(store, "SELECT cpu, scope_ns, idle_ns, unknown_ns FROM cpu_summary",
		    "2|0|0|30 5|10|20|0");
}

static void a_cpus_first_switch_tells_what_ran_until_then(void)
{
	STORY(SWITCH(0, 0, "R", 1), LINE(12, "switch", ",'cpu':1,'prev_tid':2,'next_tid':0"),
	      END(20));

	ASSERT_ROWS(store, STATES_OF(2), "0|12|Running 12|8|S");
	ASSERT_ROWS(store, "SELECT count(*) FROM gap", "0");
}

static void after_overwritten_events_a_cpus_beginning_is_unknown(void)
{
	STORY(FACT("lost_events", "9"), SWITCH(0, 0, "R", 1),
	      LINE(12, "switch", ",'cpu':1,'prev_tid':2,'next_tid':0"), END(20));

	ASSERT_ROWS(store, "SELECT ts, dur, cause FROM gap WHERE cpu = 1", "0|12|lost_events");
}

static void a_thread_that_appears_elsewhere_has_left_its_cpu_unseen(void)
{
	STORY(SWITCH(0, 0, "R", 1), SWITCH(0, 1, "R", 0), WAKE(4, 0, 9), SWITCH(10, 1, "R", 1),
	      END(20));

	ASSERT_ROWS(store, STATES_OF(1), "0|4|Running 4|6|unknown 10|10|Running");
	ASSERT_ROWS(store, "SELECT cpu, ts, dur FROM gap", "0|4|16");
}

static void a_sleeper_that_is_found_running_slept_for_an_unknown_time(void)
{
	STORY(SWITCH(0, 0, "R", 1), SWITCH(5, 0, "S", 0),
	      LINE(15, "waking", ",'tid':1,'target_tid':9"), END(20));

	ASSERT_ROWS(store, STATES_OF(1), "0|5|Running 5|10|unknown 15|5|Running");
}

static void a_cpu_is_offline_from_its_last_switch_until_it_returns(void)
{
	STORY(SWITCH(0, 0, "R", 1), SWITCH(5, 0, "S", 0),
	      LINE(8, "cpu_online", ",'target_cpu':0,'online':false"),
	      LINE(20, "cpu_online", ",'target_cpu':0"), SWITCH(23, 0, "R", 2), END(30));

	ASSERT_ROWS(store,
		    "SELECT cpu, scope_ns, idle_ns, unknown_ns, offline_ns FROM cpu_summary ORDER "
		    "BY cpu",
		    "0|12|0|3|15");
}

static void a_cpu_that_began_offline_is_not_unknown(void)
{
	STORY(FACT("await_start", "1"), FACT("online_cpus", "0"), LINE(0, "start", ""),
	      SWITCH(0, 0, "R", 1), SWITCH(10, 1, "R", 2), END(30));

	ASSERT_ROWS(store,
		    "SELECT cpu, scope_ns, idle_ns, unknown_ns, offline_ns FROM cpu_summary ORDER "
		    "BY cpu",
		    "0|30|0|0|0 1|20|0|0|10");
}

static void a_trailing_event_of_the_task_that_has_just_left_is_no_gap(void)
{
	STORY(SWITCH(0, 0, "R", 1), SWITCH(5, 0, "S", 0), LINE(6, "other", ",'tid':1"), END(20));

	ASSERT_ROWS(store, STATES_OF(1), "0|5|Running 5|15|S");
}

SUITE("cpus", TEST(a_trailing_event_of_the_task_that_has_just_left_is_no_gap),
      TEST(a_missing_switch_is_a_gap), TEST(lost_events_are_a_gap_and_a_warning),
      TEST(a_silent_cpu_is_not_idle), TEST(a_cpus_first_switch_tells_what_ran_until_then),
      TEST(after_overwritten_events_a_cpus_beginning_is_unknown),
      TEST(a_thread_that_appears_elsewhere_has_left_its_cpu_unseen),
      TEST(a_sleeper_that_is_found_running_slept_for_an_unknown_time),
      TEST(a_cpu_is_offline_from_its_last_switch_until_it_returns),
      TEST(a_cpu_that_began_offline_is_not_unknown));
