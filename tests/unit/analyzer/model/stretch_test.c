/* What lost events do to the threads that wait on that CPU, as stories whose answers were worked
 * out on paper. */
#include "tests/unit/analyzer/model/lines.h"

static void a_sleep_is_unknown_only_while_events_were_lost(void)
{
	STORY(SWITCH(0, 0, "R", 1), SWITCH(5, 0, "S", 2), LINE(10, "other", ""),
	      LINE(20, "lost", ""), LINE(20, "other", ",'tid':2"), WAKE(30, 0, 1),
	      SWITCH(35, 0, "S", 1), END(40));

	ASSERT_ROWS(store, STATES_OF(1),
		    "0|5|Running 5|5|S 10|10|unknown 20|10|S 30|5|R 35|5|Running");
}

static void a_time_in_the_queue_is_unknown_from_the_loss_on(void)
{
	STORY(SWITCH(0, 0, "R", 1), SWITCH(5, 0, "R+", 2), LINE(10, "other", ""),
	      LINE(20, "lost", ""), LINE(20, "other", ",'tid':2"), SWITCH(35, 0, "S", 1), END(40));

	ASSERT_ROWS(store, STATES_OF(1), "0|5|Running 5|5|R+ 10|25|unknown 35|5|Running");
}

static void a_loss_on_another_cpu_changes_nothing(void)
{
	STORY(SWITCH(0, 0, "R", 1), SWITCH(0, 1, "R", 3), SWITCH(5, 0, "S", 2),
	      LINE(20, "lost", ",'cpu':1"), LINE(20, "other", ",'cpu':1,'tid':3"), WAKE(30, 0, 1),
	      END(40));

	ASSERT_ROWS(store, STATES_OF(1), "0|5|Running 5|25|S 30|10|R");
}

/* Thread 1 is preempted at 1 ms. Its CPU idles from 2 ms, and has it back at 9 ms. */
#define LEFT_BESIDE_IDLE SWITCH(1000000, 0, "R+", 2), SWITCH(2000000, 0, "S", 0)
#define BACK SWITCH(9000000, 0, "R", 1), END(10000000)
#define MIDDLE_STATE STATES_OF(1) " LIMIT 1, 1"

static void a_queue_beside_an_idle_cpu_is_unknown_if_another_cpu_is_silent(void)
{
	STORY(FACT("online_cpus", "0-1"), SWITCH(0, 0, "R", 1), LEFT_BESIDE_IDLE, BACK);

	ASSERT_ROWS(store, MIDDLE_STATE, "1000000|8000000|unknown");
}

static void so_it_is_if_another_cpu_lost_events_meanwhile(void)
{
	STORY(SWITCH(0, 0, "R", 1), SWITCH(0, 1, "R", 3), LEFT_BESIDE_IDLE,
	      LINE(5000000, "lost", ",'cpu':1"), LINE(5000000, "other", ",'cpu':1,'tid':3"), BACK);

	ASSERT_ROWS(store, MIDDLE_STATE, "1000000|8000000|unknown");
}

static void it_stands_if_every_cpu_is_seen(void)
{
	STORY(FACT("online_cpus", "0-1"), SWITCH(0, 0, "R", 1), SWITCH(0, 1, "R", 3),
	      LEFT_BESIDE_IDLE, BACK);

	ASSERT_ROWS(store, MIDDLE_STATE, "1000000|8000000|R+");
}

SUITE("stretch", TEST(a_queue_beside_an_idle_cpu_is_unknown_if_another_cpu_is_silent),
      TEST(so_it_is_if_another_cpu_lost_events_meanwhile), TEST(it_stands_if_every_cpu_is_seen),
      TEST(a_sleep_is_unknown_only_while_events_were_lost),
      TEST(a_time_in_the_queue_is_unknown_from_the_loss_on),
      TEST(a_loss_on_another_cpu_changes_nothing));
