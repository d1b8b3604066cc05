#include <locale.h>
#include <math.h>

#include "analyzer/render/chart.h"
#include "analyzer/render/layout.h"
#include "analyzer/render/output.h"
#include "tests/unit/suite.h"

/* A terminal that collects what is printed on it. */
struct screen {
	struct terminal terminal;
	char *text;
	size_t size;
};

static const struct terminal *screen_open(struct screen *screen, size_t width)
{
	screen->terminal = (struct terminal){
		.stream = open_memstream(&screen->text, &screen->size), .width = width, .utf8 = true
	};
	return &screen->terminal;
}

static void screen_shows(struct screen *screen, const char *expected)
{
	fclose(screen->terminal.stream);
	ASSERT_TEXT(screen->text, expected);
	free(screen->text);
}

static void table_shows(const struct table *table, enum format format, size_t width,
			const char *expected)
{
	struct screen screen;

	output_table(screen_open(&screen, width), format, table);
	screen_shows(&screen, expected);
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

static struct table *column_of(const struct cell *cells, size_t count)
{
	struct table *table = table_new("t", (struct column[]){ { .name = "v" }, { 0 } });

	for (size_t i = 0; i < count; i++)
		table_add_row(table, &cells[i]);
	return table;
}

static void text_is_aligned_and_gives_way_to_a_narrow_terminal(void)
{
	AUTO(table) struct table *table = programs();

	table_shows(table, FORMAT_TEXT, 0,
		    "NAME                     CPU      N\n"
		    "as                         -      2\n"
		    "cc1 -quiet -O2 big.c  2.50ms  1,200\n");
	ASSERT_INT(output_text_width(table), 35);
	table_shows(table, FORMAT_TEXT, 20,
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
	table_shows(table, FORMAT_TEXT, 0,
		    "NAME          CPU      N\n"
		    "日本語          -      2\n"
		    "\\x1b[2J\\n  2.50ms  1,200\n");
	setlocale(LC_CTYPE, "C");
}

static void csv_quotes_and_disarms_formulas(void)
{
	const struct cell cells[] = {
		cell_text("=1+1"),	cell_text(" @x"), cell_text("-2+3"),
		cell_text("-2"),	cell_real(-0.1),  cell_text(""),
		cell_text("a,\"b\"\n"), cell_null(),	  cell_integer(INT64_MIN),
	};
	AUTO(table) struct table *table = column_of(cells, LENGTH_OF(cells));

	table_shows(table, FORMAT_CSV, 0,
		    "v\n'=1+1\n' @x\n'-2+3\n-2\n-0.1\n\"\"\n\"a,\"\"b\"\"\n\"\n\n"
		    "-9223372036854775808\n");
}

static void json_has_no_nan_and_no_repeated_key(void)
{
	const struct cell cells[] = { { .type = CELL_REAL, .real = NAN },
				      cell_real(2),
				      cell_blob((struct slice){ "\0\xff", 2 }) };
	AUTO(table) struct table *table = column_of(cells, LENGTH_OF(cells));

	table_shows(table, FORMAT_JSON, 0,
		    "[\n  {\"v\": null},\n  {\"v\": 2.0},\n  {\"v\": \"00ff\"}\n]\n");
	table_limit(table, 1);
	table_add_column(table, (struct column){ .name = "v" });
	table_shows(table, FORMAT_JSON, 0, "[\n  {\"v\": null, \"v:1\": null}\n]\n");
	table_limit(table, 0);
	table_shows(table, FORMAT_JSON, 0, "[]\n");
}

static void a_report_is_sorted_limited_and_has_integer_nanoseconds(void)
{
	AUTO(table) struct table *table = programs();
	struct screen screen;
	struct error err;

	ASSERT_INT(table_sort(table, "CPU:asc", &err), 0);
	table_limit(table, 1);
	output_json_report(screen_open(&screen, 0)->stream, (const struct table *[]){ table }, 1,
			   (const char *[]){ "lost \"9\"" }, 1);
	screen_shows(&screen, "{\"version\": 1, \"warnings\": [\"lost \\\"9\\\"\"], \"tables\": {\n"
			      "\"programs\": [\n  {\"name\": \"cc1 -quiet -O2 big.c\", \"id\": 2, "
			      "\"cpu_ns\": 2500000, \"runs\": 1200}\n]}}\n");
	ASSERT_INT(table->omitted, 1);
}

static void quantities_sort_downwards_and_names_upwards(void)
{
	AUTO(table) struct table *table = programs();
	struct error err;

	ASSERT_INT(table_sort(table, "n", &err), 0);
	ASSERT_INT(table_integer(table, 0, "runs"), 1200);
	ASSERT_INT(table_sort(table, "name", &err), 0);
	ASSERT_TEXT(table_text(table, 0, "name"), "as");
	ASSERT_INT(table_sort(table, "name:up", &err), -EINVAL);
	CU_ASSERT_PTR_NOT_NULL(strstr(err.remedy, "name, id, cpu_ns, runs"));
}

static void wrapping_keeps_words_whole(void)
{
	struct screen screen;

	layout_print_labelled(screen_open(&screen, 20), STYLE_BOLD, "Next", 6,
			      "run it on four /a/very/long/path/name again");
	screen_shows(&screen, "Next  run it on four\n      /a/very/long/path/name\n      again\n");
}

static void a_chart_has_an_axis_and_shows_what_is_unknown(void)
{
	const double values[] = { 2, 1.5, NAN, 0.5 };
	const struct series series[] = { { "run", values, 4, 2, STYLE_PLAIN },
					 { "a", values, 4, 0, STYLE_PLAIN } };
	struct screen screen;

	chart_print(screen_open(&screen, 27), &(struct chart){ series, 2, 0, 4000000000, 0 });
	screen_shows(&screen, "     0s        2s      4s\n"
			      "run  █████▄▄▄▄▄           2\n"
			      "     ██████████?????▄▄▄▄▄\n"
			      "a    ██████████?????▒▒▒▒▒\n");
}

static void small_things_stay_visible_in_ascii(void)
{
	AUTO(buffer) struct buffer out = { 0 };
	const struct terminal ascii = { 0 };

	chart_add_bar(&out, &ascii, 0.5, 4);
	chart_add_bar(&out, &ascii, 1e-9, 4);
	chart_add_span(&out, &ascii, 0.25, 0.75, 4);
	chart_add_span(&out, &ascii, 1, 1, 4);
	ASSERT_TEXT(buffer_text(&out), "##  |   .##....|");
}

SUITE("render", TEST(text_is_aligned_and_gives_way_to_a_narrow_terminal),
      TEST(text_counts_wide_characters_and_escapes_controls), TEST(csv_quotes_and_disarms_formulas),
      TEST(json_has_no_nan_and_no_repeated_key),
      TEST(a_report_is_sorted_limited_and_has_integer_nanoseconds),
      TEST(quantities_sort_downwards_and_names_upwards), TEST(wrapping_keeps_words_whole),
      TEST(a_chart_has_an_axis_and_shows_what_is_unknown),
      TEST(small_things_stay_visible_in_ascii));
