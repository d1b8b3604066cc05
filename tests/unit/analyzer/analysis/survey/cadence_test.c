#include "tests/unit/analyzer/stories.h"

#define FINDINGS "SELECT kind, round(cost_ns / 1e7) * 10 FROM finding"

/* Each round takes 10 ms, whatever its work. So only the 600 ms of sleeps are to be gained. */
static void faster_work_gains_nothing_in_a_loop_with_a_fixed_period(void)
{
	AUTO(store)
	struct store *store = simulated_load(
		"cpus 4\napp: repeat 50; work 2ms; sleep 8ms; work 6ms; sleep 4ms; end\n");

	ASSERT_ROWS(store, FINDINGS, "sleep_polling|600.0");
	ASSERT_ROWS(store, "SELECT suggestion GLOB '*period of 10*ms*' FROM finding", "1");
}

static void even_work_has_a_period_if_that_is_whole_and_its_sleep_is_not(void)
{
	AUTO(store)
	struct store *store =
		simulated_load("cpus 4\napp: repeat 100; work 3700us; sleep 6300us; end\n");

	ASSERT_ROWS(store, FINDINGS, "sleep_polling|630.0");
}

/* On four CPUs, 400 ms of work would take 100. */
static void a_fixed_sleep_is_no_period(void)
{
	AUTO(store)
	struct store *even = simulated_load("cpus 4\napp: repeat 100; work 4ms; sleep 6ms; end\n");
	AUTO(store)
	struct store *uneven = simulated_load(
		"cpus 4\napp: repeat 50; work 2ms; sleep 6300us; work 6ms; sleep 6300us; end\n");

	ASSERT_ROWS(even, FINDINGS, "sleep_polling|600.0 serial|300.0");
	ASSERT_ROWS(uneven, FINDINGS, "sleep_polling|630.0 serial|300.0");
}

SUITE("cadence", TEST(faster_work_gains_nothing_in_a_loop_with_a_fixed_period),
      TEST(even_work_has_a_period_if_that_is_whole_and_its_sleep_is_not),
      TEST(a_fixed_sleep_is_no_period));
