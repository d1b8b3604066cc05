#include "analyzer/store/vfs.h"

#include "analyzer/store/store.h"
#include "common/base/mem.h"
#include "tests/unit/analyzer/store/scratch.h"

/* Puts a new database at the path, with one row of `t`, and opens it. */
static struct store *replace(const char *path, const char *value)
{
	AUTO(outfile) struct outfile *file = NULL;
	AUTO(mem) char *sql = mem_printf("CREATE TABLE t AS SELECT '%s' AS x", value);
	struct store *store = NULL;
	struct error error;

	if (outfile_open(path, &file, &error) < 0 || store_create(file, &store, &error) < 0)
		abort();
	RUN_SQL(store, sql);
	store_free(store);
	if (store_commit(file, &error) < 0 || store_open(path, &store, &error) < 0)
		abort();
	return store;
}

static bool has_journal(const char *path)
{
	AUTO(mem) char *journal = mem_printf("%s-journal", path);

	return access(journal, F_OK) == 0;
}

static void a_reader_of_a_replaced_database_ignores_the_new_ones_journal(void)
{
	AUTO(scratch) struct scratch scratch = scratch_make();
	AUTO(store) struct store *old = replace(scratch.path, "old");
	AUTO(store) struct store *new = replace(scratch.path, "new");
	struct error error;

	RUN_SQL(new, "BEGIN; UPDATE t SET x = 'newer'");
	ASSERT_ROWS(old, "SELECT x FROM t", "old");
	CU_ASSERT(has_journal(scratch.path));
	ASSERT_INT(store_run(old, "UPDATE t SET x = 'lost'", &error), -EROFS);
	RUN_SQL(new, "COMMIT");
	ASSERT_ROWS(new, "SELECT x FROM t", "newer");
}

static void a_writer_whose_database_is_replaced_finishes_on_its_own_file(void)
{
	AUTO(scratch) struct scratch scratch = scratch_make();
	AUTO(store) struct store *old = replace(scratch.path, "old");

	RUN_SQL(old, "BEGIN; UPDATE t SET x = 'older'");

	AUTO(store) struct store *new = replace(scratch.path, "new");

	ASSERT_ROWS(new, "SELECT x FROM t", "new");
	RUN_SQL(new, "BEGIN; UPDATE t SET x = 'newer'");
	RUN_SQL(old, "COMMIT");
	CU_ASSERT(has_journal(scratch.path));
	RUN_SQL(new, "COMMIT");
	ASSERT_ROWS(old, "SELECT x FROM t", "older");
	ASSERT_ROWS(new, "SELECT x FROM t", "newer");
}

SUITE("vfs", TEST(a_reader_of_a_replaced_database_ignores_the_new_ones_journal),
      TEST(a_writer_whose_database_is_replaced_finishes_on_its_own_file));
