/* Switches, wake-ups and migrations, as stories whose answers were worked out on paper. */
#include "tests/unit/analyzer/model/lines.h"

static void preemption_is_time_in_the_queue(void)
{
	STORY(SWITCH(100, 0, "R", 1), SWITCH(130, 0, "R+", 2), SWITCH(180, 0, "S", 1), END(200));

	ASSERT_ROWS(store, STATES_OF(1), "100|30|Running 130|50|R+ 180|20|Running");
	ASSERT_ROWS(store,
		    "SELECT voluntary, involuntary, delay_max_ns FROM thread_summary ORDER BY utid",
		    "0|1|50 1|0|-");
}

static void an_early_wake_makes_the_switch_out_a_queueing(void)
{
	STORY(SWITCH(0, 0, "R", 1), SWITCH(0, 1, "R", 2), WAKE(10, 1, 1), SWITCH(12, 0, "S", 0),
	      SWITCH(20, 0, "R", 1), END(30));

	ASSERT_ROWS(store, STATES_OF(1), "0|12|Running 12|8|R 20|10|Running");
	ASSERT_ROWS(store, "SELECT tid FROM wakeup JOIN thread ON thread.utid = waker_utid", "2");
}

static void an_early_wake_before_another_changes_nothing(void)
{
	STORY(SWITCH(0, 0, "R", 1), SWITCH(0, 1, "R", 2), WAKE(10, 1, 1), SWITCH(12, 0, "S", 0),
	      WAKE(17, 1, 1), SWITCH(20, 0, "R", 1), END(30));

	ASSERT_ROWS(store, STATES_OF(1), "0|12|Running 12|5|S 17|3|R 20|10|Running");
}

static void two_wake_events_are_one_wakeup_and_none_is_unknown(void)
{
	STORY(SWITCH(0, 0, "R", 1), SWITCH(5, 0, "S", 2), WAKE(10, 0, 1),
	      LINE(13, "wakeup", ",'target_tid':1"), SWITCH(20, 0, "S", 1),
	      LINE(23, "wakeup", ",'target_tid':2"), SWITCH(30, 0, "S", 2), SWITCH(40, 0, "S", 1),
	      END(50));

	ASSERT_ROWS(store, "SELECT ts, dur FROM wakeup WHERE ts >= 10 ORDER BY ts",
		    "10|10 23|7 40|-");
	ASSERT_ROWS(store,
		    "SELECT unknown_ns FROM thread_summary JOIN thread USING (utid) WHERE tid = 1",
		    "10");
}

static void a_stretch_cut_by_an_edge_is_no_latency(void)
{
	STORY(SWITCH(0, 0, "R", 1), SWITCH(10, 0, "R+", 2), SWITCH(13, 0, "R+", 1), END(100));

	ASSERT_ROWS(store, STATES_OF(2), "10|3|Running 13|87|R+");
	ASSERT_ROWS(store, "SELECT delay_count, delay_max_ns, runnable_ns FROM scope_summary",
		    "1|3|90");
}

static void equal_times_keep_their_order(void)
{
	STORY(SWITCH(0, 0, "R", 1), SWITCH(10, 0, "S", 2), SWITCH(10, 0, "S", 3), END(20));

	ASSERT_ROWS(store, "SELECT tid, ts, dur FROM sched JOIN thread USING (utid) ORDER BY id",
		    "1|0|10 2|10|0 3|10|10");
}

static void placement_comes_from_migrations(void)
{
	STORY(SWITCH(0, 0, "R", 1), SWITCH(0, 1, "R", 2), SWITCH(5, 0, "S", 3),
	      LINE(10, "waking", ",'target_tid':1,'target_cpu':0"),
	      LINE(10, "migrate", ",'target_tid':1,'from_cpu':0,'to_cpu':1"), SWITCH(30, 1, "S", 1),
	      END(40));

	ASSERT_ROWS(
		store,
		"SELECT tid, held_ns FROM delay_cause JOIN thread ON thread.utid = culprit_utid",
		"2|20");
	ASSERT_ROWS(store, "SELECT sum(migrations) FROM thread_summary", "1");
}

static void a_second_wakeup_shows_that_the_thread_ran_unseen(void)
{
	STORY(SWITCH(0, 0, "R", 1), SWITCH(5, 0, "S", 2), WAKE(10, 0, 1), WAKE(20, 0, 1),
	      SWITCH(25, 0, "S", 1), END(30));

	ASSERT_ROWS(store, STATES_OF(1),
		    "0|5|Running 5|5|S 10|0|R 10|10|unknown 20|5|R 25|5|Running");
	ASSERT_ROWS(store, "SELECT name, count FROM anomaly ORDER BY name", "missing_run|1");
}

static void the_second_half_of_an_early_wake_confirms_it(void)
{
	STORY(SWITCH(0, 0, "R", 1), SWITCH(0, 1, "R", 2), WAKE(10, 1, 1), SWITCH(12, 0, "S", 0),
	      LINE(14, "wakeup", ",'cpu':1,'target_tid':1"), SWITCH(20, 0, "R", 1), END(30));

	ASSERT_ROWS(store, STATES_OF(1), "0|12|Running 12|8|R 20|10|Running");
}

static void a_switch_in_on_another_cpu_is_a_migration(void)
{
	STORY(SWITCH(0, 0, "R", 1), SWITCH(0, 1, "R", 2), SWITCH(5, 0, "R+", 0),
	      SWITCH(9, 1, "S", 1), END(20));

	ASSERT_ROWS(
		store,
		"SELECT ts, dur, cpu FROM sched JOIN thread USING (utid) WHERE tid = 1 ORDER BY ts",
		"0|5|0 9|11|1");
	ASSERT_ROWS(store, "SELECT sum(migrations) FROM thread_summary", "1");
}

static void an_unknown_task_state_is_counted(void)
{
	STORY(SWITCH(0, 0, "R", 1), SWITCH(5, 0, "unknown", 0), END(20));

	ASSERT_ROWS(store, STATES_OF(1), "0|5|Running 5|15|unknown");
	ASSERT_ROWS(store, "SELECT name, count FROM anomaly ORDER BY name", "unknown_task_state|1");
}

static void a_stack_names_only_the_wait_that_has_just_begun(void)
{
	STORY(SWITCH(0, 0, "R", 1), SWITCH(5, 0, "S", 2),
	      LINE(5, "stack", ",'functions':['schedule','futex_wait']"), WAKE(8, 0, 1),
	      LINE(8, "stack", ",'functions':['pipe_read']"), SWITCH(10, 0, "S", 1), WAKE(15, 0, 2),
	      END(20));

	ASSERT_ROWS(store, "SELECT ts, site FROM wait ORDER BY ts", "5|futex 10|-");
}

SUITE("schedule", TEST(preemption_is_time_in_the_queue),
      TEST(an_early_wake_makes_the_switch_out_a_queueing),
      TEST(an_early_wake_before_another_changes_nothing),
      TEST(two_wake_events_are_one_wakeup_and_none_is_unknown),
      TEST(a_stretch_cut_by_an_edge_is_no_latency), TEST(equal_times_keep_their_order),
      TEST(placement_comes_from_migrations), TEST(a_second_wakeup_shows_that_the_thread_ran_unseen),
      TEST(the_second_half_of_an_early_wake_confirms_it),
      TEST(a_switch_in_on_another_cpu_is_a_migration), TEST(an_unknown_task_state_is_counted),
      TEST(a_stack_names_only_the_wait_that_has_just_begun));
