#include "analyzer/derive/versions.h"

#include "tests/unit/analyzer/derive/toys.h"

/* The toys' bits, in the order of their list. */
enum {
	DEPENDANT = 1,
	BASE = 2,
	LARGE = 4
};

/* A database in which all the toys but the large one are filled. */
static struct store *create_filled(struct toys *toys)
{
	struct error err;

	toys_init(toys);

	struct store *store = toys_create(NULL, toys, 1);

	ASSERT_INT(focus_set(store, &(struct focus_request){ 0 }, true, &err), 0);
	ASSERT_INT(derive_all(store, false, &err), 0);
	return store;
}

static void expect_staleness(struct store *store, group_set stale, group_set to_refill,
			     bool has_retired)
{
	struct staleness staleness = { 0 };
	struct error err;

	ASSERT_INT(versions_compare(deriver_of(store), &staleness, &err), 0);
	ASSERT_INT(staleness.stale, stale);
	ASSERT_INT(staleness.to_refill, to_refill);
	ASSERT_INT(staleness.has_retired, has_retired);
}

static void a_new_version_is_stale_with_its_dependants_and_refilled_if_it_was_filled(void)
{
	struct toys toys;
	AUTO(store) struct store *store = create_filled(&toys);

	expect_staleness(store, 0, 0, false);
	toys.large.version++;
	expect_staleness(store, LARGE, 0, false);
	toys.base.version++;
	expect_staleness(store, LARGE | BASE | DEPENDANT, BASE | DEPENDANT, false);
}

static void one_table_more_is_as_stale_as_another_version(void)
{
	struct toys toys;
	AUTO(store) struct store *store = create_filled(&toys);

	RUN_SQL(store, "INSERT INTO _definition (name, derivation, version) "
		       "VALUES ('old_cause', 'culprits', 0)");
	expect_staleness(store, DEPENDANT, DEPENDANT, false);
}

static void a_new_large_derivation_is_filled_only_in_a_database_that_was_full(void)
{
	struct toys toys;
	AUTO(store) struct store *store = create_filled(&toys);

	RUN_SQL(store, "DELETE FROM _definition WHERE derivation = 'concurrency'");
	expect_staleness(store, LARGE, LARGE, false);
	RUN_SQL(store, "DELETE FROM _derived WHERE name = 'culprits'");
	expect_staleness(store, LARGE, 0, false);
}

static void renewing_drops_the_retired_and_keeps_the_current_and_the_user_s(void)
{
	struct toys toys;
	AUTO(store) struct store *store = create_filled(&toys);
	struct error err;

	RUN_SQL(store,
		"CREATE TABLE old (a); CREATE TABLE mine (a); "
		"INSERT INTO _definition (name, derivation, version) VALUES ('old', 'gone', 0)");
	toys.dependant.version++;
	expect_staleness(store, DEPENDANT, DEPENDANT, true);
	RUN_SQL(store, "BEGIN");
	ASSERT_INT(versions_renew(deriver_of(store), DEPENDANT, &err), 0);
	RUN_SQL(store, "COMMIT");
	expect_staleness(store, 0, 0, false);
	ASSERT_ROWS(store, "SELECT name FROM sqlite_schema WHERE name IN ('old', 'mine')", "mine");
	ASSERT_ROWS(store, FILLED, "worst");
}

SUITE("versions", TEST(a_new_version_is_stale_with_its_dependants_and_refilled_if_it_was_filled),
      TEST(one_table_more_is_as_stale_as_another_version),
      TEST(a_new_large_derivation_is_filled_only_in_a_database_that_was_full),
      TEST(renewing_drops_the_retired_and_keeps_the_current_and_the_user_s));
