/* One function: who calls it, what it calls, its lines, and what it waits on. */
#include "analyzer/render/layout.h"
#include "analyzer/report/code.h"
#include "common/base/embedded.h"
#include "common/base/function_name.h"
#include "common/base/units.h"

#define NOTABLE_PERCENT 10
#define ROWS_SHOWN 10
#define CHOICES_NAMED 4
/* The last fit of code_match.sql, a part of a name, is only good for a suggestion. */
#define LOOSE_FIT 5

static const struct column column_styles[] = {
	{ .name = "function", .shrinks = true, .null_text = "(its own time)" },
	{ .name = "critical_ns", .hide_if_empty = true },
	{ .name = "share", .audience = AUDIENCE_MACHINE },
	{ .name = "count", .unit = UNIT_COUNT },
	{ .name = "max_ns", .expendable = 1 },
	{ 0 },
};

/* Sets *out to the one function that `name` fits best. The caller frees it. */
static int find_function(struct store *store, const char *name, char **out, struct error *err)
{
	AUTO(query) struct query *query = NULL;
	AUTO(buffer) struct buffer choices = { 0 };
	int64_t best_fit = 0, count = 0;
	int rc = query_open(store, embedded_text("schema/queries/code_match.sql"), &query, err);

	if (rc == 0)
		query_bind_text(query, ":name", name);
	while (rc >= 0 && (rc = query_next(query, err)) > 0 &&
	       (!count || query_integer(query, 1) == best_fit)) {
		best_fit = query_integer(query, 1);
		if (count++ < CHOICES_NAMED)
			buffer_printf(&choices, "%s%s", choices.size ? "; " : "",
				      query_text(query, 0));
	}
	if (rc < 0)
		return rc;
	if (count == 1 && best_fit != LOOSE_FIT) {
		*out = buffer_take(&choices);
		return 0;
	}
	if (count && best_fit != LOOSE_FIT)
		error_describe(err, false, "\"%s\" fits %lld functions", name, (long long)count);
	else
		error_describe(err, false, "no sampled function is called \"%s\"", name);
	if (!count)
		return error_remedy(
			err, -ENOENT,
			"It may have been too quick to sample, inlined with no debug data, or "
			"waiting as a goroutine or a coroutine, which has no thread. `percept code "
			"--total --limit 0` lists them all.");
	return error_remedy(err, -ENOENT, "Give one of: %s%s", buffer_text(&choices),
			    count > CHOICES_NAMED ? "; ..." : "");
}

static struct units_text sum_of(const struct table *table, const char *column)
{
	int64_t sum_ns = 0;

	for (size_t row = 0; row < table->rows.count; row++)
		sum_ns += table_integer(table, row, column);
	return units_duration(sum_ns);
}

static char *headline(const char *function, const struct table *callers, int64_t unnamed_percent)
{
	struct buffer text = { 0 };

	function_name_add_brief(&text, slice_of(function));
	buffer_printf(&text, ", with all that it calls, ran for %s and was blocked for %s.",
		      sum_of(callers, "running_ns").text, sum_of(callers, "blocked_ns").text);
	if (callers->rows.count && table_get(callers, 0, "critical_ns").type)
		buffer_printf(&text, " Of that, %s is on the critical path.",
			      sum_of(callers, "critical_ns").text);
	if (unnamed_percent >= NOTABLE_PERCENT)
		buffer_printf(
			&text,
			" It may have run for longer: %lld%% of all running time has no stack.",
			(long long)unnamed_percent);
	return text.data;
}

static void print_with_places(const struct report *report, struct table *table, const char *column,
			      const char *heading, const char *title)
{
	if (table_column(table, "function"))
		code_fill_column(table, "function", code_add_function);
	code_fill_column(table, column, code_add_place);
	code_hide_columns(table, "file line module");
	table_column(table, column)->audience = AUDIENCE_ALL;
	table_column(table, column)->heading = heading;
	report_print_table(report, table, title);
}

int report_one_function(struct report *report, const char *name, enum code_weight by,
			struct error *err)
{
	AUTO(mem) char *function = NULL;
	int rc = find_function(report->store, name, &function, err);
	const struct parameter parameters[] = { { ":by", 0, code_weight_name(by) },
						{ ":function", PARAMETER_TEXT, function },
						{ 0 } };
	struct table *callers, *callees, *lines, *objects;
	struct report_part parts[] = {
		{ "callers", "code_callers", column_styles, &callers },
		{ "callees", "code_callees", column_styles, &callees },
		{ "lines", "code_lines", column_styles, &lines },
		{ "objects", "wait_objects", column_styles, &objects },
		{ 0 },
	};

	if (rc < 0)
		return rc;
	rc = report_query_all(report, parts, parameters, err);

	int64_t unnamed_percent = 0;

	if (rc >= 0)
		rc = query_number(report->store,
				  "SELECT 100 * total(running_unnamed_ns) / max(total(running_ns), "
				  "1) FROM code_summary JOIN focus USING (recording_id)",
				  &unnamed_percent, err);
	if (rc < 0)
		return rc;

	AUTO(mem) char *sentence = headline(function, callers, unnamed_percent);
	struct table *const tables[] = { objects, lines, callees, callers };

	rc = report_order_each(report, tables, LENGTH_OF(tables), ROWS_SHOWN, err);
	if (rc < 0 || !report_is_text(report))
		return rc < 0 ? rc : report_print(report, err);
	report_print_warnings(report);
	layout_print_wrapped(&report->terminal, 0, sentence);
	print_with_places(report, callers, "file", "AT", "Called from");
	print_with_places(report, callees, "module", "IN", "It calls");
	print_with_places(report, lines, "file", "LINE", "By line, with what each calls");
	code_draw_objects(objects);
	report_print_table(report, objects, "Its waits");
	return 0;
}
