#include "tests/unit/analyzer/stories.h"

static void the_steps_are_in_order_of_time_and_name_what_ended_a_wait(void)
{
	AUTO(store) struct store *store = story_load(build_story, NULL);

	ASSERT_ROWS(store, "SELECT ts - 1000, dur, utid, state, wake_source FROM critical_path",
		    "0|5|1|Running|- 5|5|3|R|- 10|20|3|Running|- 30|10|3|R+|- 40|10|3|Running|- "
		    "50|20|3|D|disk 70|4|3|R|- 74|16|3|Running|- 90|3|1|R|- 93|7|1|Running|-");
}

static void the_summary_and_the_links_add_the_steps_up(void)
{
	AUTO(store) struct store *store = story_load(build_story, NULL);

	ASSERT_ROWS(store, "SELECT utid, state, dur, steps FROM path_summary ORDER BY 1, 2",
		    "1|queued|3|1 1|running|12|2 3|disk|20|1 3|queued|19|3 3|running|46|3");
	ASSERT_ROWS(store,
		    "SELECT ts - 1000, dur, upid, running_ns, runnable_ns, blocked_ns, blocked_on "
		    "FROM path_link ORDER BY ts",
		    "0|5|1|5|0|0|- 5|85|3|46|19|20|disk 90|10|1|7|3|0|-");
}

static void short_stays_in_a_row_are_one_link_of_the_process_with_most_of_it(void)
{
	/* A link stands alone from 1/200 of 402 ms. */
	AUTO(store)
	struct store *store = simulated_load(
		"ping: spawn pong; work 100ms; repeat 4; send 1; receive 2; work 100us; end; "
		"spawn fetch; join\n"
		"pong: repeat 4; receive 1; work 400us; send 2; end\n"
		"fetch: disk 100ms; net 200ms\n");

	ASSERT_ROWS(store,
		    "SELECT name, stays, dur / 1000, blocked_on FROM path_link "
		    "JOIN process USING (upid) ORDER BY ts",
		    "ping|1|100000|- pong|8|2000|- fetch|1|300000|network");
}

static void a_step_that_begins_within_a_stretch_has_that_stretch_s_state(void)
{
	/* The daemon is preempted from 4 to 8 ms, and the client begins to wait for it at 6. */
	AUTO(store)
	struct store *store = simulated_load("client: pin 0; work 6ms; receive 1; work 1ms\n"
					     "outside daemon: pin 1; work 7ms; send 1\n"
					     "outside hog: pin 1; work 1h\n");

	ASSERT_ROWS(store,
		    "SELECT name, state, dur / 1000000 FROM critical_path JOIN thread USING (utid) "
		    "WHERE name = 'daemon' ORDER BY ts",
		    "daemon|R+|2 daemon|Running|3");
}

SUITE("path_tables", TEST(the_steps_are_in_order_of_time_and_name_what_ended_a_wait),
      TEST(the_summary_and_the_links_add_the_steps_up),
      TEST(short_stays_in_a_row_are_one_link_of_the_process_with_most_of_it),
      TEST(a_step_that_begins_within_a_stretch_has_that_stretch_s_state));
