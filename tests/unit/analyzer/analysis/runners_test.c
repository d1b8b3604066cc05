#include "analyzer/analysis/runners.h"
#include "tests/unit/suite.h"

static void the_last_flag_states_the_slots_in_any_spelling(void)
{
	const struct runner *make = runner_named("make");

	ASSERT_INT(runner_stated_slots(make, "make -j4 all", 1), 4);
	ASSERT_INT(runner_stated_slots(make, "make -skj 3", 1), 3);
	ASSERT_INT(runner_stated_slots(make, "make -j2 --jobs=12", 1), 12);
	ASSERT_INT(runner_stated_slots(make, "make -j all", 1), UNLIMITED_SLOTS);
	ASSERT_INT(runner_stated_slots(make, "make -Cjava --jobserver-auth=3,4", 1), 1);
	ASSERT_INT(runner_stated_slots(runner_named("xargs"), "xargs -0P0 rm", 1), UNLIMITED_SLOTS);
	ASSERT_INT(runner_stated_slots(runner_named("xargs"), "xargs -n 1 -P 2 grep -P x", 1), 2);
	ASSERT_INT(runner_stated_slots(runner_named("parallel"),
				       "perl /usr/bin/parallel -j2 make -j8", 0),
		   2);
	CU_ASSERT_PTR_NULL(runner_named("sh"));
}

SUITE("runners", TEST(the_last_flag_states_the_slots_in_any_spelling));
