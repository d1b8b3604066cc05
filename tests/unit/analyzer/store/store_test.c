#include "analyzer/store/store.h"

#include <sys/stat.h>

#include "common/base/mem.h"
#include "tests/unit/analyzer/store/scratch.h"

/* Makes a database, alters it with `sql`, and opens it again. */
static int reopen_after(const char *path, const char *sql, struct store **out, struct error *err)
{
	struct store *store = scratch_create(path);

	RUN_SQL(store, sql);
	store_free(store);
	return store_open(path, out, err);
}

static void what_cannot_be_read_is_refused_with_the_reason(void)
{
	static const struct {
		const char *sql, *message;
		int code;
	} cases[] = {
		{ "PRAGMA application_id = 1", "not one of percept's", -EBADMSG },
		{ "PRAGMA user_version = 0", "not one of percept's", -EBADMSG },
		{ "PRAGMA user_version = 99", "newer percept, in format 99", -ENOTSUP },
		{ "DROP TABLE cpu; CREATE VIEW cpu AS SELECT 1", "cpu is not a table", -EBADMSG },
	};

	for (size_t i = 0; i < LENGTH_OF(cases); i++) {
		AUTO(scratch) struct scratch scratch = scratch_make();
		AUTO(store) struct store *store = NULL;
		struct error error;

		ASSERT_FAILS(reopen_after(scratch.path, cases[i].sql, &store, &error),
			     cases[i].code, error, cases[i].message);
		ASSERT_INT(store_is_ours(scratch.path), i > 0);
	}
}

static void a_file_that_is_cut_short_is_damaged(void)
{
	AUTO(scratch) struct scratch scratch = scratch_make();
	AUTO(store) struct store *store = NULL;
	struct error error;

	store_free(scratch_create(scratch.path));
	ASSERT_INT(truncate(scratch.path, 200), 0);
	ASSERT_FAILS(store_open(scratch.path, &store, &error), -EBADMSG, error, "is damaged");
	CU_ASSERT(store_detect((struct slice){ "SQLite format 3", 16 }));
	CU_ASSERT_FALSE(store_detect(slice_of("SQLite")));
}

static void a_missing_table_reads_as_empty(void)
{
	AUTO(scratch) struct scratch scratch = scratch_make();
	AUTO(store) struct store *store = NULL;
	struct error error;

	CU_ASSERT_FATAL(reopen_after(scratch.path, "DROP TABLE marker", &store, &error) == 0);
	ASSERT_ROWS(store, "SELECT count(*) FROM marker", "0");
}

static void a_file_that_is_marked_read_only_is_not_written(void)
{
	AUTO(scratch) struct scratch scratch = scratch_make();
	AUTO(store) struct store *store = NULL;
	struct error error;

	store_free(scratch_create(scratch.path));
	ASSERT_INT(chmod(scratch.path, 0400), 0);
	CU_ASSERT_FATAL(store_open(scratch.path, &store, &error) == 0);
	CU_ASSERT(store_is_persistent(store));
	CU_ASSERT_FALSE(store_begin_writing(store));
}

static void a_full_disk_says_so(void)
{
	AUTO(store) struct store *store = scratch_create(NULL);
	struct error error;

	RUN_SQL(store, "PRAGMA max_page_count = 1");
	ASSERT_FAILS(store_run(store, "INSERT INTO _cache VALUES (zeroblob(1e6))", &error), -ENOSPC,
		     error, "cannot write the temporary database");
}

static void no_row_outlives_a_transaction_that_a_full_disk_undid(void)
{
	AUTO(store) struct store *store = scratch_create(NULL);
	struct error error;

	RUN_SQL(store, "PRAGMA max_page_count = 1; BEGIN");
	ASSERT_INT(store_run(store, "INSERT INTO _cache VALUES (zeroblob(1e6))", &error), -ENOSPC);
	ASSERT_INT(store_run(store, "INSERT INTO _cache VALUES ('stray')", &error), -ENOSPC);
	store_rollback(store);
	RUN_SQL(store, "INSERT INTO _cache VALUES ('meant')");
	ASSERT_ROWS(store, "SELECT key FROM _cache", "meant");
}

static void another_failure_of_the_disk_is_not_called_a_full_one(void)
{
	char path[] = "out";
	struct outfile unwritable = { .stream = fopen("/dev/null", "r"), .path = path };
	struct store *store = NULL;
	struct error error;

	ASSERT_FAILS(store_create(&unwritable, &store, &error), -EROFS, error, strerror(EBADF));
	ASSERT_TEXT(error.remedy, "");
	fclose(unwritable.stream);
}

static void a_cache_keeps_its_key(void)
{
	AUTO(store) struct store *store = scratch_create(NULL);
	AUTO(mem) char *before = store_cache_key(store);
	struct error error;

	ASSERT_INT(store_set_cache_key(store, "a key", &error), 0);

	AUTO(mem) char *after = store_cache_key(store);

	ASSERT_TEXT(before, "");
	ASSERT_TEXT(after, "a key");
}

SUITE("store", TEST(what_cannot_be_read_is_refused_with_the_reason),
      TEST(a_file_that_is_cut_short_is_damaged), TEST(a_missing_table_reads_as_empty),
      TEST(a_file_that_is_marked_read_only_is_not_written), TEST(a_full_disk_says_so),
      TEST(no_row_outlives_a_transaction_that_a_full_disk_undid),
      TEST(another_failure_of_the_disk_is_not_called_a_full_one), TEST(a_cache_keeps_its_key));
