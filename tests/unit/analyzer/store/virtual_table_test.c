#include "analyzer/store/virtual_table.h"

#include "tests/unit/analyzer/store/scratch.h"

static int open_counter(void *cursor UNUSED, struct store *store UNUSED,
			const struct virtual_bounds *bounds UNUSED, struct error *err UNUSED)
{
	return 0;
}

static int count_to_three(void *cursor, struct error *err UNUSED)
{
	return ++*(int *)cursor <= 3;
}

static int fail_after_three(void *cursor, struct error *err)
{
	return count_to_three(cursor, err) ? 1 : error_set(err, -EIO, "no fourth row");
}

static struct virtual_value read_counter(const void *cursor, int column)
{
	int number = *(const int *)cursor;

	if (column)
		return (struct virtual_value){ .text = number % 2 ? "odd" : NULL };
	return (struct virtual_value){ .integer = 10LL * number, .is_integer = true };
}

static void close_counter(void *cursor UNUSED)
{
}

static const struct virtual_table counter = { "counter",
					      "n, kind",
					      sizeof(int),
					      open_counter,
					      count_to_three,
					      read_counter,
					      .cleanup = close_counter };
static const struct virtual_table failing = { "failing",
					      "n, kind",
					      sizeof(int),
					      open_counter,
					      fail_after_three,
					      read_counter,
					      .cleanup = close_counter };

static void each_scan_begins_anew(void)
{
	AUTO(store) struct store *store = scratch_create(NULL);

	store_add_virtual_table(store, &counter);
	ASSERT_ROWS(store, "SELECT rowid, * FROM counter", "1|10|odd 2|20|- 3|30|odd");
	ASSERT_ROWS(store, "SELECT count(*) FROM counter a, counter b", "9");
}

static void rows_are_computed_only_as_they_are_read(void)
{
	AUTO(store) struct store *store = scratch_create(NULL);

	store_add_virtual_table(store, &failing);
	ASSERT_ROWS(store, "SELECT n FROM failing LIMIT 2", "10 20");
	ASSERT_ROWS(store, "SELECT n FROM failing", "no fourth row");
}

SUITE("virtual_table", TEST(each_scan_begins_anew), TEST(rows_are_computed_only_as_they_are_read));
