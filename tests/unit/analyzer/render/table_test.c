#include "analyzer/render/table.h"
#include "tests/unit/analyzer/capture.h"

static struct table *programs(void)
{
	struct table *table = table_new(
		"programs",
		(struct column[]){
			{ .name = "name" },
			{ .name = "bar", .heading = "QUEUED", .audience = AUDIENCE_TEXT },
			{ .name = "runnable_ns", .heading = "QUEUED", .unit = UNIT_DURATION },
			{ 0 } });

	table_add_row(table, (struct cell[]){ cell_text("ld"), cell_text("4"), cell_integer(5) });
	table_add_row(table, (struct cell[]){ cell_text("as"), cell_text("3"), cell_null() });
	table_add_row(table, (struct cell[]){ cell_text("make"), cell_text("2"), cell_integer(9) });
	table_add_row(table, (struct cell[]){ cell_text("cc"), cell_text("1"), cell_integer(5) });
	return table;
}

static void assert_sorted(const char *key, const char *expected)
{
	AUTO(table) struct table *table = programs();
	struct error err;

	CU_ASSERT(table_can_sort(table, key));
	ASSERT_INT(table_sort(table, key, &err), 0);
	ASSERT_TABLE(table, "name", expected);
}

static void quantities_sort_downwards_and_names_upwards(void)
{
	assert_sorted("runnable_ns", "make ld cc as");
	assert_sorted("name", "as cc ld make");
}

static void in_either_direction_nulls_go_last_and_ties_keep_their_order(void)
{
	assert_sorted("Runnable:ASC", "ld cc make as");
	assert_sorted("runnable:desc", "make ld cc as");
}

static void a_heading_names_the_number_and_not_its_drawing(void)
{
	assert_sorted("queued", "make ld cc as");
}

static void an_unknown_key_is_refused_with_the_columns(void)
{
	AUTO(table) struct table *table = programs();
	struct error err;

	CU_ASSERT(!table_can_sort(table, "speed"));
	ASSERT_INT(table_sort(table, "name:up", &err), -EINVAL);
	ASSERT_CONTAINS(err.remedy, "the columns are name, runnable_ns");
}

static void limits_add_up_the_rows_left_out(void)
{
	AUTO(table) struct table *table = programs();

	table_limit(table, 3);
	table_limit(table, 1);
	table_limit(table, 2);
	ASSERT_TABLE(table, "name", "ld");
	ASSERT_INT(table->omitted, 3);
}

static void a_table_owns_its_text_and_a_new_column_is_null(void)
{
	AUTO(table) struct table *table = programs();
	char text[] = "late";

	table_add_column(table, (struct column){ .name = "note" });
	table_set(table, 1, "note", cell_text(text));
	text[0] = 'f';
	table_set(table, 1, "note", table_get(table, 1, "note"));
	ASSERT_TABLE(table, "note", "- late - -");
}

SUITE("table", TEST(quantities_sort_downwards_and_names_upwards),
      TEST(in_either_direction_nulls_go_last_and_ties_keep_their_order),
      TEST(a_heading_names_the_number_and_not_its_drawing),
      TEST(an_unknown_key_is_refused_with_the_columns), TEST(limits_add_up_the_rows_left_out),
      TEST(a_table_owns_its_text_and_a_new_column_is_null));
