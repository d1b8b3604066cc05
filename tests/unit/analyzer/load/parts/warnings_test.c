/* What a recording lacks, as stories whose answers were worked out on paper. */
#include "tests/unit/analyzer/model/lines.h"

static void a_whole_recording_has_no_warning(void)
{
	STORY(FACT("recorder", "percept"), SWITCH(0, 0, "R", 1), END(9));

	ASSERT_ROWS(store, "SELECT text FROM warning", "");
}

static void a_loss_of_unknown_size_gives_its_share_of_the_time(void)
{
	STORY(FACT("recorder", "percept"), SWITCH(0, 0, "R", 1), LINE(25, "lost", ""),
	      LINE(25, "other", ",'tid':1"), END(100));

	ASSERT_ROWS(
		store,
		"SELECT count(*) FROM warning WHERE instr(text, 'Some events were lost, so 25.0%')",
		"1");
	ASSERT_ROWS(store, "SELECT lost_events FROM recording", "-");
}

static void missing_switches_are_a_warning_from_one_percent(void)
{
	STORY(FACT("recorder", "percept"), SWITCH(0, 0, "R", 1), LINE(20, "other", ",'tid':2"),
	      END(1000));

	ASSERT_ROWS(
		store,
		"SELECT count(*) FROM warning WHERE instr(text, 'left out some switches, so 2.0%')",
		"1");
}

static void fewer_missing_switches_are_only_gaps(void)
{
	STORY(FACT("recorder", "percept"), SWITCH(0, 0, "R", 1), LINE(5, "other", ",'tid':2"),
	      END(1000));

	ASSERT_ROWS(store, "SELECT text FROM warning", "");
	ASSERT_ROWS(store, "SELECT dur FROM gap", "5");
}

static void silent_cpus_are_listed(void)
{
	STORY(FACT("recorder", "percept"), FACT("online_cpus", "0-2"), SWITCH(0, 0, "R", 1),
	      END(9));

	ASSERT_ROWS(store, "SELECT count(*) FROM warning WHERE instr(text, 'what ran on CPU 1-2')",
		    "1");
}

static void another_tools_trace_is_told_which_events_to_add(void)
{
	STORY(SWITCH(0, 0, "R", 1), END(9));

	ASSERT_ROWS(
		store,
		"SELECT count(*) FROM warning WHERE instr(text, 'also record sched_waking, tgids')",
		"1");
}

static void a_trace_without_switches_says_so(void)
{
	STORY(WAKE(1, 0, 5), END(9));

	ASSERT_ROWS(store,
		    "SELECT count(*) FROM warning WHERE instr(text, 'no sched_switch events')",
		    "1");
}

SUITE("load_warnings", TEST(a_whole_recording_has_no_warning),
      TEST(a_loss_of_unknown_size_gives_its_share_of_the_time),
      TEST(missing_switches_are_a_warning_from_one_percent),
      TEST(fewer_missing_switches_are_only_gaps), TEST(silent_cpus_are_listed),
      TEST(another_tools_trace_is_told_which_events_to_add),
      TEST(a_trace_without_switches_says_so));
