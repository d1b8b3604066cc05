#include "analyzer/store/rows.h"

#include "common/base/mem.h"
#include "tests/unit/analyzer/store/scratch.h"

static void each_type_is_stored_as_itself(void)
{
	AUTO(store) struct store *store = scratch_create(NULL);
	AUTO(rows) struct rows *rows = rows_new(store, "t", "x");
	struct error error;

	RUN_SQL(store, "CREATE TABLE t (x)");
	rows_integer(rows, INT64_MIN);
	rows_real(rows, 0.5);
	rows_text(rows, "");
	rows_text(rows, "a\xff");
	rows_blob(rows, (struct slice){ "\0\xff", 2 });
	rows_text(rows, NULL);
	rows_id(rows, 0);
	ASSERT_INT(rows_finish(rows, &error), 0);
	ASSERT_ROWS(store, "SELECT quote(x) FROM t",
		    "-9223372036854775808 0.5 '' 'a\xef\xbf\xbd' X'00FF' NULL NULL");
}

static void rows_keep_their_order_across_batches(void)
{
	AUTO(store) struct store *store = scratch_create(NULL);
	AUTO(rows) struct rows *rows = rows_new(store, "t", "number, size, data");
	AUTO(mem) char *zeros = mem_new(1, 700000);
	struct error error;
	uint64_t seed = 1;

	RUN_SQL(store, "CREATE TABLE t (number, size, data)");
	for (int number = 1; number <= 333; number++) {
		size_t size = random_below(&seed, number % 150 < 140 ? 100 : 700000);

		rows_integer(rows, number);
		rows_integer(rows, (int64_t)size);
		rows_blob(rows, (struct slice){ zeros, size });
	}
	ASSERT_INT(rows_finish(rows, &error), 0);
	ASSERT_ROWS(store, "SELECT count(*) FROM t WHERE number = rowid AND size = length(data)",
		    "333");
}

static void the_first_failure_is_reported_at_the_end(void)
{
	AUTO(store) struct store *store = scratch_create(NULL);
	AUTO(rows)
	struct rows *rows = rows_new(store, "t", "x"), *lost = rows_new(store, "absent", "x");
	struct error error;

	RUN_SQL(store, "CREATE TABLE t (x UNIQUE)");
	for (int i = 0; i < 200; i++)
		rows_integer(rows, MAX(i, 1));
	ASSERT_FAILS(rows_finish(rows, &error), -EIO, error, "UNIQUE");
	rows_null(lost);
	ASSERT_FAILS(rows_finish(lost, &error), -EIO, error, "no such table");
}

SUITE("rows", TEST(each_type_is_stored_as_itself), TEST(rows_keep_their_order_across_batches),
      TEST(the_first_failure_is_reported_at_the_end));
