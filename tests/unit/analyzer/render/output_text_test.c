#include <locale.h>

#include "analyzer/render/output.h"
#include "tests/unit/analyzer/capture.h"

static void assert_output(const struct table *table, size_t width, const char *expected)
{
	AUTO(capture) struct capture out = { 0 };

	output_text(capture_terminal(&out, width), table);
	ASSERT_TEXT(capture_text(&out), expected);
}

static struct table *programs(void)
{
	struct table *table = table_new(
		"programs",
		(struct column[]){
			{ .name = "name", .shrinks = true },
			{ .name = "id", .audience = AUDIENCE_MACHINE },
			{ .name = "cpu_ns", .unit = UNIT_DURATION },
			{ .name = "runs", .heading = "N", .unit = UNIT_COUNT, .expendable = 1 },
			{ .name = "note", .audience = AUDIENCE_TEXT, .hide_if_empty = true },
			{ 0 } });

	table_add_row(table, (struct cell[]){ cell_text("as"), cell_integer(1), cell_null(),
					      cell_integer(2), cell_null() });
	table_add_row(table,
		      (struct cell[]){ cell_text("cc1 -quiet -O2 big.c"), cell_integer(2),
				       cell_real(2500000.4), cell_integer(1200), cell_null() });
	return table;
}

static void text_is_aligned_and_is_narrowed_for_a_narrow_terminal(void)
{
	AUTO(table) struct table *table = programs();

	assert_output(table, 0,
		      "NAME                     CPU      N\n"
		      "as                         -      2\n"
		      "cc1 -quiet -O2 big.c  2.50ms  1,200\n");
	ASSERT_INT(output_text_width(table), 35);
	assert_output(table, 20,
		      "NAME             CPU\n"
		      "as                 -\n"
		      "cc1 -quiet …  2.50ms\n");
}

static void text_counts_wide_characters_and_escapes_controls(void)
{
	AUTO(table) struct table *table = programs();

	CU_ASSERT_PTR_NOT_NULL(setlocale(LC_CTYPE, "C.UTF-8"));
	table_set(table, 0, "name", cell_text("日本語"));
	table_set(table, 1, "name", cell_text("\033[2J\n"));
	assert_output(table, 0,
		      "NAME          CPU      N\n"
		      "日本語          -      2\n"
		      "\\x1b[2J\\n  2.50ms  1,200\n");
	setlocale(LC_CTYPE, "C");
}

static void a_title_comes_before_and_the_rows_left_out_after(void)
{
	AUTO(table) struct table *table = programs();

	table->title = "Programs";
	table_column(table, "cpu_ns")->null_text = "never";
	table_limit(table, 1);
	assert_output(table, 0, "Programs\nNAME    CPU  N\nas    never  2\n... and 1 more\n");
}

static void an_empty_column_appears_once_it_has_a_value(void)
{
	AUTO(table) struct table *table = programs();

	table_limit(table, 1);
	table->omitted = 0;
	table_set(table, 0, "note", cell_text("late"));
	assert_output(table, 0, "NAME  CPU  N  NOTE\nas      -  2  late\n");
}

SUITE("output_text", TEST(text_is_aligned_and_is_narrowed_for_a_narrow_terminal),
      TEST(text_counts_wide_characters_and_escapes_controls),
      TEST(a_title_comes_before_and_the_rows_left_out_after),
      TEST(an_empty_column_appears_once_it_has_a_value));
