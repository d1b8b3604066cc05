#include "tests/unit/analyzer/analysis/diagnosed.h"

static int count_in_storm(const char *script)
{
	DIAGNOSE(run, script);
	int count = 0;

	for (uint32_t utid = 1; utid < focus_of(run.store)->utid_limit; utid++)
		count += run.threads[utid].storm_parent == 1;
	return count;
}

static void a_storm_is_a_hundred_children_that_each_run_under_5_ms(void)
{
	ASSERT_INT(count_in_storm("sh: repeat 100; spawn expr; join; end\nexpr: work 4999us\n"),
		   100);
	ASSERT_INT(count_in_storm("sh: repeat 99; spawn expr; join; end\nexpr: work 4999us\n"), 0);
	ASSERT_INT(count_in_storm("sh: repeat 100; spawn expr; join; end\nexpr: work 5ms\n"), 0);
}

static void a_long_child_among_them_is_no_part_of_it(void)
{
	ASSERT_INT(count_in_storm("sh: spawn cc; repeat 100; spawn expr; join; end\n"
				  "cc: work 50ms\nexpr: work 1ms\n"),
		   100);
}

static void threads_and_the_parents_of_long_children_make_no_storm(void)
{
	ASSERT_INT(count_in_storm("app: repeat 100; thread w; join; end\nw: work 1ms\n"), 0);
	ASSERT_INT(count_in_storm("sh: repeat 100; spawn env; join; end\n"
				  "env: spawn cc; join\ncc: work 9ms\n"),
		   0);
}

static void subshells_and_what_they_start_are_one_storm(void)
{
	DIAGNOSE(run, "sh: repeat 100; spawn sub; join; end\n[sub] sh: work 500us; spawn sed; "
		      "join\nsed: work 2ms\n");

	ASSERT_INT(run.threads[3].storm_parent, 1);
	ASSERT_INT(cause_culprit(&finding_of(&run, KIND_FORK_STORM)->cause), 1);
	ASSERT_INT(finding_of(&run, KIND_FORK_STORM)->own_ns, 250 * NS_PER_MS);
}

SUITE("storms", TEST(subshells_and_what_they_start_are_one_storm),
      TEST(a_storm_is_a_hundred_children_that_each_run_under_5_ms),
      TEST(a_long_child_among_them_is_no_part_of_it),
      TEST(threads_and_the_parents_of_long_children_make_no_storm));
