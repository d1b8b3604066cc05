#include "analyzer/analysis/runners.h"
#include "tests/unit/suite.h"

static void the_last_flag_states_the_slots_in_any_spelling(void)
{
	const struct runner *make = runner_of("make", "");

	ASSERT_INT(runner_stated_slots(make, "make -j4 all", 1), 4);
	ASSERT_INT(runner_stated_slots(make, "make -skj 3", 1), 3);
	ASSERT_INT(runner_stated_slots(make, "make -j2 --jobs=12", 1), 12);
	ASSERT_INT(runner_stated_slots(make, "make -j all", 1), UNLIMITED_SLOTS);
	ASSERT_INT(runner_stated_slots(make, "make -Cjava --jobserver-auth=3,4", 1), 1);
	ASSERT_INT(runner_stated_slots(runner_of("xargs", ""), "xargs -0P0 rm", 1),
		   UNLIMITED_SLOTS);
	ASSERT_INT(runner_stated_slots(runner_of("xargs", ""), "xargs -n 1 -P 2 grep -P x", 1), 2);
	ASSERT_INT(runner_stated_slots(runner_of("parallel", ""),
				       "perl /usr/bin/parallel -j2 make -j8", 0),
		   2);
	CU_ASSERT_PTR_NULL(runner_of("sh", ""));
}

static void a_runner_that_is_a_script_is_known_under_its_interpreter(void)
{
	ASSERT_TEXT(runner_of("perl", "perl /usr/bin/parallel -j2 gzip")->program, "parallel");
	CU_ASSERT_PTR_NULL(runner_of("perl", "perl build.pl parallel"));
	CU_ASSERT_PTR_NULL(runner_of("perl", ""));
	CU_ASSERT_PTR_NULL(runner_of("cat", "cat /usr/bin/parallel"));
}

SUITE("runners", TEST(a_runner_that_is_a_script_is_known_under_its_interpreter),
      TEST(the_last_flag_states_the_slots_in_any_spelling));
