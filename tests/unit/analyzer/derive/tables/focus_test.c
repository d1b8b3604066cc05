#include "tests/unit/analyzer/stories.h"

static void by_default_it_is_the_whole_recording_and_its_scope(void)
{
	AUTO(store) struct store *store = story_load(build_story, NULL);

	ASSERT_ROWS(store, "SELECT * FROM focus", "1|1000|1000|1100|1000|1100|100|2");
	ASSERT_ROWS(store, "SELECT * FROM focus_thread", "1 3");
	ASSERT_ROWS(store, "SELECT * FROM focus_process", "1 3");
}

static void a_process_must_be_alive_in_the_window(void)
{
	AUTO(store) struct store *early = story_load(build_story, BETWEEN(NULL, "4ns"));
	AUTO(store) struct store *late = story_load(build_story, BETWEEN("95ns", NULL));

	ASSERT_ROWS(early, "SELECT * FROM focus_process", "1");
	ASSERT_ROWS(late, "SELECT * FROM focus_process", "1");
	ASSERT_ROWS(late, "SELECT origin_ts, start_ts, end_ts, wall_ns FROM focus",
		    "1000|1095|1100|5");
}

SUITE("tables/focus", TEST(by_default_it_is_the_whole_recording_and_its_scope),
      TEST(a_process_must_be_alive_in_the_window));
