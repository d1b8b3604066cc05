#include "analyzer/store/schema.h"

#include "tests/unit/analyzer/store/scratch.h"

static const char definitions[] = "-- A table.\nCREATE TABLE t (\n\tx -- Its column.\n);\n"
				  "CREATE INDEX t_by_x ON t (x);\n\n"
				  "CREATE VIEW v AS SELECT x FROM t;\n";

static void statements_are_split_with_their_comments(void)
{
	AUTO(buffer) struct buffer seen = { 0 };
	const char *text = definitions;
	struct definition next;

	while (schema_next(&text, &next))
		buffer_printf(&seen, "%.*s%.*s %.*s;", (int)next.comment.size, next.comment.data,
			      (int)next.kind.size, next.kind.data, (int)next.name.size,
			      next.name.data);
	ASSERT_TEXT(buffer_text(&seen), "-- A table.\nTABLE t;INDEX t_by_x;VIEW v;");
}

static int matches(struct store *store, const char *text)
{
	uint64_t altered = 0;
	struct error error;

	ASSERT_INT(schema_find_altered(store, (const char *[]){ "", text, NULL }, &altered, &error),
		   0);
	ASSERT_INT(altered & ~2, 0);
	return !altered;
}

static void comments_and_blanks_do_not_affect_a_match(void)
{
	AUTO(store) struct store *store = scratch_create(NULL);

	ASSERT_INT(matches(store, definitions), 0);
	RUN_SQL(store, definitions);
	ASSERT_INT(matches(store, definitions), 1);
	ASSERT_INT(matches(store, "CREATE TABLE t (x);\n"), 1);
	ASSERT_INT(matches(store, "CREATE TABLE t (x, y);\n"), 0);
}

static void a_shadow_hides_the_rows_and_keeps_them(void)
{
	AUTO(store) struct store *store = scratch_create(NULL);
	struct error error;

	RUN_SQL(store, definitions);
	RUN_SQL(store, "INSERT INTO t VALUES (1)");
	ASSERT_INT(schema_shadow(store, definitions, &error), 0);
	RUN_SQL(store, "INSERT INTO t VALUES (2)");
	ASSERT_ROWS(store, "SELECT * FROM v, main.v AS kept", "2|1");
}

static void a_name_to_drop_is_never_read_as_sql(void)
{
	static const char *const names[] = { "v", "t_by_x", "absent", "a\"; DROP TABLE t; --" };
	AUTO(store) struct store *store = scratch_create(NULL);
	struct error error;

	RUN_SQL(store, definitions);
	RUN_SQL(store, "CREATE TABLE 'a\"; DROP TABLE t; --' (x)");
	for (size_t i = 0; i < LENGTH_OF(names); i++)
		ASSERT_INT(schema_drop(store, names[i], &error), 0);
	ASSERT_ROWS(
		store,
		"SELECT name FROM sqlite_schema WHERE tbl_name IN ('t', 'v') OR name GLOB 'a\"*'",
		"t");
}

SUITE("schema", TEST(statements_are_split_with_their_comments),
      TEST(comments_and_blanks_do_not_affect_a_match), TEST(a_shadow_hides_the_rows_and_keeps_them),
      TEST(a_name_to_drop_is_never_read_as_sql));
