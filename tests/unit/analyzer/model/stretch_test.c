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

SUITE("stretch", TEST(a_sleep_is_unknown_only_while_events_were_lost),
      TEST(a_time_in_the_queue_is_unknown_from_the_loss_on),
      TEST(a_loss_on_another_cpu_changes_nothing));
