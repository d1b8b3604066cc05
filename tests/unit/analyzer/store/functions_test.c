#include "tests/unit/analyzer/store/scratch.h"

#define OF_FOUR " FROM (SELECT column1 AS x FROM (VALUES (40), (10), (NULL), (30), (20)))"

static void percentiles_interpolate_and_skip_nulls(void)
{
	AUTO(store) struct store *store = scratch_create(NULL);

	ASSERT_ROWS(
		store,
		"SELECT percentile(x, 0), percentile(x, 25), median(x), percentile(x, 100)" OF_FOUR,
		"10|17.5|25|40");
	ASSERT_ROWS(store, "SELECT median(x)" OF_FOUR " WHERE x > 40", "-");
	ASSERT_ROWS(store, "SELECT percentile(1, 101)",
		    "percentile() takes a percentage from 0 to 100");
	ASSERT_ROWS(store, "SELECT median('one')", "percentile() and median() take numbers");
}

static void stddev_is_that_of_a_sample(void)
{
	AUTO(store) struct store *store = scratch_create(NULL);

	/* The squares about the mean add up to 500, and the root of 500 / 3 is 12.91. */
	ASSERT_ROWS(store, "SELECT round(stddev(x), 2)" OF_FOUR, "12.91");
	ASSERT_ROWS(store, "SELECT stddev(5)", "-");
}

static void a_duration_is_text(void)
{
	AUTO(store) struct store *store = scratch_create(NULL);

	ASSERT_ROWS(store, "SELECT duration(1500000), duration(NULL)", "1.50ms|-");
}

static void arg_and_passes_read_a_calls_values(void)
{
	AUTO(store) struct store *store = scratch_create(NULL);

	ASSERT_ROWS(store,
		    "SELECT arg(a, 1) + 1, arg(a, 2), arg(a, 3) FROM (SELECT '7, \"a, b\"' AS a)",
		    "8|a, b|-");
	ASSERT_ROWS(store,
		    "SELECT passes('arg1 > 5', column1, NULL) FROM (VALUES ('7'), ('5'), (NULL))",
		    "1 0 0");
}

SUITE("sql_functions", TEST(percentiles_interpolate_and_skip_nulls),
      TEST(stddev_is_that_of_a_sample), TEST(a_duration_is_text),
      TEST(arg_and_passes_read_a_calls_values));
