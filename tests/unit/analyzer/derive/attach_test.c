/* One release fills a database in epoch 100, and another opens it in epoch 200. */
#include <sys/stat.h>

#include "tests/unit/analyzer/derive/toys.h"

struct releases {
	struct scratch scratch;
	struct toys old, new;
	struct store *store;
};

static void releases_cleanup(struct releases *releases)
{
	store_free(releases->store);
	scratch_cleanup(&releases->scratch);
}

#define RELEASES(name)                                                       \
	AUTO(releases) struct releases name = { .scratch = scratch_make() }; \
	toys_init(&(name).old);                                              \
	toys_init(&(name).new)

/* `sql` makes what else the old release did differently. */
static void load_with_old(struct releases *releases, bool is_full, const char *sql)
{
	AUTO(store) struct store *store = toys_create(releases->scratch.path, &releases->old, 2);
	struct error error;

	ASSERT_INT(derive_all(store, is_full, &error), 0);
	RUN_SQL(store, NEXT_EPOCH);
	RUN_SQL(store, sql);
}

static struct store *open_with_new(struct releases *releases)
{
	store_free(releases->store);
	return releases->store = toys_open(releases->scratch.path, &releases->new);
}

#define AS_FORMAT_1 "DROP TABLE _definition; DROP TABLE _context; PRAGMA user_version = 1"

static void another_version_is_refilled_at_once_with_what_needs_it(void)
{
	RELEASES(releases);
	releases.new.base.version = 1;
	load_with_old(&releases, true, "ALTER TABLE worst_delay RENAME COLUMN rank TO place");

	struct store *store = open_with_new(&releases);

	RUN_SQL(store, NEXT_EPOCH);
	ASSERT_ROWS(store, BASE_ROWS, "210 220");
	ASSERT_ROWS(store, DEPENDANT_ROWS, "-210 -220");
	ASSERT_ROWS(store, LARGE_ROWS, "110 120");
	ASSERT_ROWS(open_with_new(&releases), BASE_ROWS, "210 220");
}

static void what_a_stale_one_needs_is_left_alone(void)
{
	RELEASES(releases);
	releases.old.dependant.version = 5;
	load_with_old(&releases, true, "DELETE FROM delay_cause");

	struct store *store = open_with_new(&releases);

	ASSERT_ROWS(store, BASE_ROWS, "110 120");
	ASSERT_ROWS(store, DEPENDANT_ROWS, "-120 -120");
}

static void a_stale_one_that_was_empty_waits_until_it_is_read(void)
{
	RELEASES(releases);
	releases.new.large.version = 1;
	load_with_old(&releases, false, "");

	struct store *store = open_with_new(&releases);

	ASSERT_ROWS(store, FILLED, "culprits worst");
	ASSERT_ROWS(store, LARGE_ROWS, "210 220");
}

static void a_new_one_is_added_and_filled(void)
{
	RELEASES(releases);
	releases.old.list[2] = NULL;
	load_with_old(&releases, true, "");

	struct store *store = open_with_new(&releases);

	ASSERT_ROWS(store, FILLED, "concurrency culprits worst");
	ASSERT_ROWS(store, "SELECT dur FROM main.concurrency_profile", "430");
}

static void a_retired_one_is_dropped(void)
{
	RELEASES(releases);
	releases.new.list[2] = NULL;
	load_with_old(&releases, true, "");

	struct store *store = open_with_new(&releases);

	ASSERT_ROWS(store, "SELECT name FROM sqlite_schema WHERE name LIKE 'concurrency%'", "");
	ASSERT_ROWS(store, FILLED, "culprits worst");
	ASSERT_ROWS(store, BASE_ROWS, "110 120");
}

static void a_table_can_move_to_another_derivation(void)
{
	RELEASES(releases);
	load_with_old(
		&releases, true,
		"UPDATE _definition SET derivation = 'worst' WHERE name = 'concurrency_level'");

	struct store *store = open_with_new(&releases);

	ASSERT_ROWS(store, "SELECT derivation FROM _definition WHERE name = 'concurrency_level'",
		    "concurrency");
	ASSERT_ROWS(store, LARGE_ROWS, "210 220");
	ASSERT_ROWS(store, BASE_ROWS, "210 220");
}

static void in_format_1_every_version_is_0(void)
{
	RELEASES(releases);
	releases.new.large.version = 1;
	load_with_old(&releases, true, AS_FORMAT_1);

	struct store *store = open_with_new(&releases);

	ASSERT_ROWS(store, "PRAGMA user_version", "5");
	ASSERT_ROWS(store, "SELECT DISTINCT derivation, version FROM main._definition ORDER BY 1",
		    "concurrency|1 culprits|0 worst|0");
	ASSERT_ROWS(store, "SELECT count(*) FROM main._context", "0");
	ASSERT_ROWS(store, BASE_ROWS, "110 120");
	ASSERT_ROWS(store, LARGE_ROWS, "210 220");
}

static void a_read_only_database_answers_from_temporary_tables(void)
{
	RELEASES(releases);
	releases.new.base.version = 1;
	load_with_old(&releases, true, AS_FORMAT_1);
	ASSERT_INT(chmod(releases.scratch.path, 0400), 0);

	struct store *store = open_with_new(&releases);

	ASSERT_ROWS(store, DEPENDANT_ROWS, "-210 -220");
	ASSERT_ROWS(store, LARGE_ROWS, "110 120");
	ASSERT_ROWS(store, "SELECT rank FROM main.worst_delay", "110 120");
	ASSERT_ROWS(store, "PRAGMA user_version", "1");
}

static int fail_to_finish(void *state UNUSED, struct store *store UNUSED,
			  const struct focus *focus UNUSED, struct error *err)
{
	return error_set(err, -ENOSPC, "no room");
}

static void an_upgrade_that_fails_at_its_last_step_changes_nothing(void)
{
	RELEASES(releases);
	releases.new.base.version = releases.new.large.version = 1;
	releases.new.large.finish = fail_to_finish;
	load_with_old(&releases, true, AS_FORMAT_1);

	struct store *store = open_with_new(&releases);

	ASSERT_ROWS(store, BASE_ROWS, "210 220");
	ASSERT_ROWS(store, "SELECT rank FROM main.worst_delay", "110 120");
	ASSERT_ROWS(store, "SELECT count(*) FROM main.sqlite_schema WHERE name = '_definition'",
		    "0");
	ASSERT_ROWS(store, "PRAGMA user_version", "1");
}

static void an_upgrade_by_another_process_meanwhile_is_not_repeated(void)
{
	RELEASES(releases);
	AUTO(store) struct store *late = NULL;
	struct error error;

	releases.new.base.version = 1;
	load_with_old(&releases, true, AS_FORMAT_1);
	CU_ASSERT_FATAL(store_open(releases.scratch.path, &late, &error) == 0);
	RUN_SQL(open_with_new(&releases), NEXT_EPOCH);
	ASSERT_INT(derive_attach(late, releases.new.list, false, &error), 0);
	ASSERT_ROWS(late, BASE_ROWS, "210 220");
}

static void an_altered_table_of_todays_version_is_hidden_and_kept(void)
{
	RELEASES(releases);
	load_with_old(&releases, true, "ALTER TABLE worst_delay ADD COLUMN mine DEFAULT 7");

	struct store *store = open_with_new(&releases);

	ASSERT_ROWS(store, BASE_ROWS, "210 220");
	ASSERT_ROWS(store, "SELECT mine FROM main.worst_delay", "7 7");
}

static void a_focus_can_be_set_after_an_upgrade(void)
{
	RELEASES(releases);
	struct error error;

	releases.new.base.version = 1;
	load_with_old(&releases, true, "");

	struct store *store = open_with_new(&releases);

	ASSERT_INT(focus_set(store, &(struct focus_request){ .recording = "2", .from = "5ns" },
			     true, &error),
		   0);
	ASSERT_ROWS(store, BASE_ROWS, "215");
}

SUITE("attach", TEST(another_version_is_refilled_at_once_with_what_needs_it),
      TEST(what_a_stale_one_needs_is_left_alone),
      TEST(a_stale_one_that_was_empty_waits_until_it_is_read), TEST(a_new_one_is_added_and_filled),
      TEST(a_retired_one_is_dropped), TEST(a_table_can_move_to_another_derivation),
      TEST(in_format_1_every_version_is_0),
      TEST(a_read_only_database_answers_from_temporary_tables),
      TEST(an_upgrade_that_fails_at_its_last_step_changes_nothing),
      TEST(an_upgrade_by_another_process_meanwhile_is_not_repeated),
      TEST(an_altered_table_of_todays_version_is_hidden_and_kept),
      TEST(a_focus_can_be_set_after_an_upgrade));
