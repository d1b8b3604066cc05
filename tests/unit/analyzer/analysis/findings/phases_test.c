#include "tests/unit/analyzer/stories.h"

/* Each story has two CPUs and takes a second, so a bucket is 5 ms. */
static void expect_phases(const char *script, const char *expected)
{
	AUTO(store) struct store *store = simulated_load(script);

	ASSERT_ROWS(store,
		    "SELECT (p.start_ts - origin_ts) / 1000000, (p.end_ts - origin_ts) / 1000000, "
		    "kind, name, round(running, 2) FROM phase p JOIN thread USING (utid), focus "
		    "ORDER BY 1",
		    expected);
}

static void a_phase_has_a_finding_or_else_the_program_that_the_path_was_in(void)
{
	expect_phases("sh: spawn cc; spawn cc; join; spawn ld; join; spawn test; spawn test; join\n"
		      "cc: work 300ms\nld: work 400ms\ntest: work 300ms\n",
		      "0|300|-|cc|2.0 300|700|serial|ld|1.0 700|1000|-|test|2.0");
}

static void a_healthy_phase_under_a_tenth_joins_its_longer_neighbour(void)
{
	expect_phases("sh: spawn cc; spawn cc; join; spawn strip; spawn strip; join; spawn test; "
		      "spawn test; join\n"
		      "cc: work 600ms\nstrip: work 100ms\ntest: work 300ms\n",
		      "0|600|-|cc|2.0 600|700|-|strip|2.0 700|1000|-|test|2.0");
	expect_phases("sh: spawn cc; spawn cc; join; spawn strip; spawn strip; join; spawn test; "
		      "spawn test; join\n"
		      "cc: work 600ms\nstrip: work 95ms\ntest: work 305ms\n",
		      "0|695|-|cc|2.0 695|1000|-|test|2.0");
}

static void a_short_pause_does_not_split_a_finding_s_phase(void)
{
	expect_phases("sh: spawn ld; join; spawn cc; spawn cc; join; spawn ld; join\n"
		      "ld: work 475ms\ncc: work 50ms\n",
		      "0|1000|serial|ld|1.05");
}

static void a_finding_keeps_its_edges_where_a_short_phase_has_another_neighbour(void)
{
	expect_phases("sh: spawn cc; spawn cc; join; spawn ar; spawn ar; join; spawn ld; join\n"
		      "cc: work 280ms\nar: work 20ms\nld: work 700ms\n",
		      "0|300|-|cc|2.0 300|1000|serial|ld|1.0");
}

SUITE("phases", TEST(a_phase_has_a_finding_or_else_the_program_that_the_path_was_in),
      TEST(a_healthy_phase_under_a_tenth_joins_its_longer_neighbour),
      TEST(a_short_pause_does_not_split_a_finding_s_phase),
      TEST(a_finding_keeps_its_edges_where_a_short_phase_has_another_neighbour));
