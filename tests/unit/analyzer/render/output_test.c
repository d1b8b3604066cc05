#include <math.h>

#include "analyzer/render/output.h"
#include "tests/unit/analyzer/capture.h"

static void assert_output(const struct table *table, enum format format, size_t width,
			  const char *expected)
{
	AUTO(capture) struct capture out = { 0 };

	output_table(capture_terminal(&out, width), format, table);
	ASSERT_TEXT(capture_text(&out), expected);
}

static struct table *programs(void)
{
	struct table *table = table_new(
		"programs", (struct column[]){ { .name = "name" },
					       { .name = "id", .audience = AUDIENCE_MACHINE },
					       { .name = "cpu_ns", .unit = UNIT_DURATION },
					       { .name = "bar", .audience = AUDIENCE_TEXT },
					       { 0 } });

	table_add_row(table, (struct cell[]){ cell_text("cc1"), cell_integer(2),
					      cell_real(2500000.4), cell_text("##") });
	return table;
}

static struct table *column_of(const struct cell *cells, size_t count)
{
	struct table *table = table_new("t", (struct column[]){ { .name = "v" }, { 0 } });

	for (size_t i = 0; i < count; i++)
		table_add_row(table, &cells[i]);
	return table;
}

static void csv_quotes_and_disarms_formulas(void)
{
	const struct cell cells[] = {
		cell_text("=1+1"),	cell_text(" @x"), cell_text("-2+3"),
		cell_text("-2"),	cell_real(-0.1),  cell_text(""),
		cell_text("a,\"b\"\n"), cell_null(),	  cell_integer(INT64_MIN),
	};
	AUTO(table) struct table *table = column_of(cells, LENGTH_OF(cells));

	assert_output(table, FORMAT_CSV, 0,
		      "v\n'=1+1\n' @x\n'-2+3\n-2\n-0.1\n\"\"\n\"a,\"\"b\"\"\n\"\n\n"
		      "-9223372036854775808\n");
}

static void json_has_no_nan_and_no_repeated_key(void)
{
	const struct cell cells[] = { { .type = CELL_REAL, .real = NAN },
				      cell_real(2),
				      cell_blob((struct slice){ "\0\xff", 2 }) };
	AUTO(table) struct table *table = column_of(cells, LENGTH_OF(cells));

	assert_output(table, FORMAT_JSON, 0,
		      "[\n  {\"v\": null},\n  {\"v\": 2.0},\n  {\"v\": \"00ff\"}\n]\n");
	table_limit(table, 1);
	table_add_column(table, (struct column){ .name = "v" });
	assert_output(table, FORMAT_JSON, 0, "[\n  {\"v\": null, \"v:1\": null}\n]\n");
	table_limit(table, 0);
	assert_output(table, FORMAT_JSON, 0, "[]\n");
}

static void a_report_has_warnings_and_integer_nanoseconds(void)
{
	AUTO(table) struct table *table = programs();
	AUTO(capture) struct capture out = { 0 };

	output_json_report(capture_stream(&out), (const struct table *[]){ table }, 1,
			   (const char *[]){ "lost \"9\"" }, 1);
	ASSERT_TEXT(
		capture_text(&out),
		"{\"version\": 1, \"warnings\": [\"lost \\\"9\\\"\"], \"tables\": {\n"
		"\"programs\": [\n  {\"name\": \"cc1\", \"id\": 2, \"cpu_ns\": 2500000}\n]}}\n");
}

static void machine_formats_have_the_ids_and_not_the_drawings(void)
{
	AUTO(table) struct table *table = programs();
	AUTO(capture) struct capture out = { 0 };

	assert_output(table, FORMAT_CSV, 0, "name,id,cpu_ns\ncc1,2,2500000\n");
	assert_output(table, FORMAT_TEXT, 0, "NAME     CPU  BAR\ncc1   2.50ms  ##\n");
	output_json_object(capture_stream(&out), table, 0);
	ASSERT_TEXT(capture_text(&out), "{\"name\": \"cc1\", \"id\": 2, \"cpu_ns\": 2500000}\n");
}

static void an_unknown_format_is_a_misuse(void)
{
	enum format format = FORMAT_JSON;
	struct error err;

	CU_ASSERT(format_parse(NULL, &format, &err) == 0 && format == FORMAT_TEXT);
	CU_ASSERT(format_parse("csv", &format, &err) == 0 && format == FORMAT_CSV);
	CU_ASSERT(format_parse("xml", &format, &err) < 0 && err.misuse);
}

SUITE("output", TEST(csv_quotes_and_disarms_formulas), TEST(json_has_no_nan_and_no_repeated_key),
      TEST(a_report_has_warnings_and_integer_nanoseconds),
      TEST(machine_formats_have_the_ids_and_not_the_drawings), TEST(an_unknown_format_is_a_misuse));
