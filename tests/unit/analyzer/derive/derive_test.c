#include "tests/unit/analyzer/derive/toys.h"

static void a_table_is_filled_once_when_it_is_read_after_those_that_it_needs(void)
{
	struct toys toys;

	toys_init(&toys);

	AUTO(store) struct store *store = toys_create(NULL, &toys, 2);

	ASSERT_ROWS(store, FILLED, "");
	ASSERT_ROWS(store, DEPENDANT_ROWS, "-110 -120");
	ASSERT_ROWS(store, FILLED, "culprits worst");
	RUN_SQL(store, NEXT_EPOCH);
	ASSERT_ROWS(store, BASE_ROWS, "110 120");
	ASSERT_ROWS(store, LARGE_ROWS, "210 220");
}

static void a_load_leaves_the_large_ones_out(void)
{
	struct toys toys;
	struct error error;

	toys_init(&toys);

	AUTO(store) struct store *store = toys_create(NULL, &toys, 1);

	ASSERT_INT(derive_all(store, false, &error), 0);
	ASSERT_ROWS(store, FILLED, "culprits worst");
	ASSERT_INT(derive_now(store, DERIVATIONS(&toys.large), &error), 0);
	ASSERT_ROWS(store, FILLED, "concurrency culprits worst");
}

static void a_windows_rows_are_not_kept(void)
{
	AUTO(scratch) struct scratch scratch = scratch_make();
	struct toys toys;
	struct error error;

	toys_init(&toys);

	AUTO(store) struct store *first = toys_create(scratch.path, &toys, 1);

	ASSERT_ROWS(first, BASE_ROWS, "110");
	RUN_SQL(first, NEXT_EPOCH);

	AUTO(store) struct store *window = toys_open(scratch.path, &toys);

	ASSERT_INT(focus_set(window, &(struct focus_request){ .from = "4ns" }, true, &error), 0);
	ASSERT_ROWS(window, DEPENDANT_ROWS, "-206");

	AUTO(store) struct store *whole = toys_open(scratch.path, &toys);

	ASSERT_ROWS(whole, DEPENDANT_ROWS, "-110");
}

static void a_failure_leaves_nothing_half_filled(void)
{
	struct toys toys;

	toys_init(&toys);

	AUTO(store) struct store *store = toys_create(NULL, &toys, 1);

	RUN_SQL(store, "ALTER TABLE epoch RENAME TO hidden");
	ASSERT_ROWS(store, DEPENDANT_ROWS, "no such table: epoch");
	ASSERT_ROWS(store, FILLED, "");
	RUN_SQL(store, "ALTER TABLE hidden RENAME TO epoch");
	ASSERT_ROWS(store, DEPENDANT_ROWS, "-110");
}

static void a_need_that_is_not_declared_is_an_error(void)
{
	struct toys toys;

	toys_init(&toys);
	toys.dependant.needs = NULL;

	AUTO(store) struct store *store = toys_create(NULL, &toys, 1);

	ASSERT_ROWS(store, DEPENDANT_ROWS, "a derivation reads a table that it does not need");
}

SUITE("derive", TEST(a_table_is_filled_once_when_it_is_read_after_those_that_it_needs),
      TEST(a_load_leaves_the_large_ones_out), TEST(a_windows_rows_are_not_kept),
      TEST(a_failure_leaves_nothing_half_filled), TEST(a_need_that_is_not_declared_is_an_error));
