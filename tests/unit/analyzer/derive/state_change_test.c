#include "tests/unit/analyzer/stories.h"

static void each_change_has_its_cause(void)
{
	AUTO(store) struct store *store = story_load(build_story, NULL);

	ASSERT_ROWS(store,
		    "SELECT ts, from_state, state, waker_utid, wake_source FROM _state_change "
		    "WHERE utid = 3",
		    "1005|-|R|1|task 1010|R|Running|-|- 1030|Running|R+|-|- 1040|R+|Running|-|- "
		    "1050|Running|D|-|- 1070|D|R|-|disk 1074|R|Running|-|- 1090|Running|Z|-|-");
}

static void the_edges_of_a_window_set_the_counts_and_have_no_rows(void)
{
	AUTO(store) struct store *store = story_load(build_story, BETWEEN("20ns", "60ns"));

	ASSERT_ROWS(store, "SELECT ts, utid, cpu, running, active FROM _state_change",
		    "1030|3|0|0|1 1040|3|0|1|1 1050|3|0|0|0");
}

SUITE("state_change", TEST(each_change_has_its_cause),
      TEST(the_edges_of_a_window_set_the_counts_and_have_no_rows));
