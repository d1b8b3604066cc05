/* What is true of a recording as a whole, as stories whose answers were worked out on paper. */
#include "tests/unit/analyzer/model/lines.h"

static void the_later_fact_holds_and_counts_add_up(void)
{
	STORY(FACT("hostname", "old"), FACT("hostname", "new"),
	      "{'type':'count','name':'sched_switch','count':3}\n",
	      "{'type':'count','name':'sched_switch','count':4}\n", SWITCH(0, 0, "R", 1), END(9));

	ASSERT_ROWS(store, "SELECT hostname FROM recording", "new");
	ASSERT_ROWS(store, "SELECT count FROM event_count WHERE name = 'sched_switch'", "7");
}

static void the_affinity_says_which_cpus_are_usable(void)
{
	STORY(FACT("affinity", "1"), SWITCH(0, 0, "R", 1), SWITCH(0, 1, "R", 2), END(9));

	ASSERT_ROWS(store, "SELECT cpu, usable FROM cpu", "0|0 1|1");
}

static void the_start_has_a_unix_time_if_the_offset_is_known(void)
{
	STORY(FACT("unix_offset_ns", "1000"), SWITCH(5, 0, "R", 1), END(9));

	ASSERT_ROWS(store, "SELECT start_unix_ns FROM recording", "1005");
}

static void an_unfinished_recording_says_so(void)
{
	STORY(FACT("unfinished", "1"), FACT("recorder", "percept"), SWITCH(0, 0, "R", 1), END(9));

	ASSERT_ROWS(store, "SELECT stop_reason FROM recording", "unfinished");
	ASSERT_ROWS(store, "SELECT substr(text, 1, 28) FROM warning",
		    "This recording is unfinished");
}

SUITE("load_recording", TEST(the_later_fact_holds_and_counts_add_up),
      TEST(the_affinity_says_which_cpus_are_usable),
      TEST(the_start_has_a_unix_time_if_the_offset_is_known),
      TEST(an_unfinished_recording_says_so));
