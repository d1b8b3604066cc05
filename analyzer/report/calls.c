#include "analyzer/render/layout.h"
#include "analyzer/report/phrases.h"
#include "analyzer/report/reports.h"
#include "common/base/text.h"

#define ROWS_SHOWN 20
#define SEQUENCE_SHOWN 200
#define HISTOGRAMS_SHOWN 4
#define MAX_INDENT 24

static const struct column column_styles[] = {
	{ .name = "time_ns", .unit = UNIT_TIME },
	{ .name = "dur", .heading = "TOOK", .null_text = "(no return)" },
	{ .name = "function", .shrinks = true },
	{ .name = "value", .shrinks = true },
	{ .name = "count", .unit = UNIT_COUNT },
	{ .name = "stddev_ns", .expendable = 4 },
	{ .name = "p25_ns", .expendable = 6 },
	{ .name = "p75_ns", .expendable = 5 },
	{ .name = "p90_ns", .expendable = 3 },
	{ .name = "p9999_ns", .heading = "P99.99", .expendable = 2 },
	{ .name = "low_ns", .heading = "FROM" },
	{ .name = "high_ns", .heading = "BELOW" },
	{ .name = "runnable_ns", .heading = "QUEUED" },
	{ .name = "unknown_ns", .audience = AUDIENCE_MACHINE },
	{ .name = "unfinished", .unit = UNIT_COUNT },
	{ .name = "caller", .audience = AUDIENCE_MACHINE },
	{ .name = "id", .audience = AUDIENCE_MACHINE },
	{ .name = "parent_id", .audience = AUDIENCE_MACHINE },
	{ .name = "depth", .audience = AUDIENCE_MACHINE },
	{ .name = "args", .audience = AUDIENCE_MACHINE },
	{ .name = "result", .audience = AUDIENCE_MACHINE },
	{ .name = "blocked_on", .audience = AUDIENCE_MACHINE },
	{ .name = "site", .audience = AUDIENCE_MACHINE },
	{ .name = "waker", .audience = AUDIENCE_MACHINE },
	{ 0 },
};

/* For text, a call is written as in C: handle(7, "GET") = 200. */
static void format_calls(struct table *table, bool indents)
{
	table_column(table, "function")->heading = "CALL";
	for (size_t row = 0; row < table->rows.count; row++) {
		const char *result = table_text(table, row, "result");
		AUTO(buffer) struct buffer text = { 0 };

		layout_add_spaces(&text,
				  indents ? MIN(2 * table_integer(table, row, "depth"), MAX_INDENT)
					  : 0);
		buffer_printf(&text, "%s(%s)%s%s", table_text(table, row, "function"),
			      table_text(table, row, "args"), *result ? " = " : "", result);
		table_set(table, row, "function", cell_text(text.data));
	}
}

static void format_causes(struct table *slow)
{
	table_column(slow, "cause")->shrinks = true;
	for (size_t row = 0; row < slow->rows.count; row++) {
		const char *site = table_text(slow, row, "site"),
			   *waker = table_text(slow, row, "waker");
		AUTO(mem)
		char *text = mem_printf("blocked%s%s on %s", *site ? " in " : "", site,
					*waker ? waker : table_text(slow, row, "blocked_on"));

		if (strcmp(table_text(slow, row, "cause"), "blocked") == 0)
			table_set(slow, row, "cause", cell_text(text));
	}
}

static void print_columns(const struct report *report, struct table *table, const char *names)
{
	ARRAY_EACH(column, table->columns) {
		AUTO(mem) char *word = mem_printf(" %s ", column->name);

		column->audience = strstr(names, word) ? AUDIENCE_ALL : AUDIENCE_MACHINE;
	}
	output_text(&report->terminal, table);
}

static void print_durations(const struct report *report, struct table *functions,
			    const struct table *histogram)
{
	print_columns(report, functions,
		      " function count total_ns running_ns runnable_ns blocked_ns unfinished ");
	fputc('\n', report->terminal.stream);
	print_columns(report, functions,
		      " function min_ns mean_ns max_ns stddev_ns p25_ns p50_ns p75_ns p90_ns "
		      "p99_ns p9999_ns ");
	for (size_t i = 0; i < MIN(functions->rows.count, HISTOGRAMS_SHOWN); i++) {
		const char *function = table_text(functions, i, "function");
		AUTO(table) struct table *own = table_new(histogram->name, NULL);

		ARRAY_EACH(column, histogram->columns)
			table_add_column(own, *column);
		table_column(own, "function")->audience = AUDIENCE_MACHINE;
		for (size_t row = 0; row < histogram->rows.count; row++)
			if (strcmp(table_text(histogram, row, "function"), function) == 0)
				table_add_row(own, histogram->rows.items[row]);
		phrase_add_bars(report, own, "count", 0);
		report_print_table(report, own, function);
	}
}

static void print_flame(const struct report *report, const struct table *stacks)
{
	for (size_t row = 0; row < stacks->rows.count; row++) {
		AUTO(buffer) struct buffer line = { 0 };

		text_add_printable(&line, slice_of(table_text(stacks, row, "stack")));
		fprintf(report->terminal.stream, "%s %lld\n", buffer_text(&line),
			(long long)table_integer(stacks, row, "self_ns"));
	}
}

static int explain_none(const struct report *report, struct error *err)
{
	int64_t count = 0;
	int rc = query_number(report->store, "SELECT count(*) FROM _call", &count, err);

	layout_print_wrapped(&report->terminal, 0,
			     count ? "No call matches."
				   : "There are no calls in this recording. Record with --func "
				     "BINARY:SYMBOL, or --spans.");
	return rc;
}

int report_calls(struct report *report, const struct calls_options *options, struct error *err)
{
	static const struct {
		const char *name, *path;
		size_t shown;
	} views[] = {
		[CALLS_DURATIONS] = { "functions", "calls", ROWS_SHOWN },
		[CALLS_BY] = { "counts", "calls_by", ROWS_SHOWN },
		[CALLS_INTERVALS] = { "intervals", "calls_intervals", 0 },
		[CALLS_SLOW] = { "slow", "calls_slow", ROWS_SHOWN },
		[CALLS_TREE] = { "tree", "calls_tree", SEQUENCE_SHOWN },
		[CALLS_FLAME] = { "stacks", "calls_flame", 0 },
	};
	const struct parameter parameters[] = {
		{ ":function", PARAMETER_TEXT, options->function },
		{ ":where", PARAMETER_TEXT, options->where },
		{ ":by", PARAMETER_TEXT, options->by },
		{ ":interval", options->interval_ns, NULL },
		{ ":slower_than", options->slower_than_ns, NULL },
		{ ":limit", report->limit > 0 && !report->sort ? report->limit : -1, NULL },
		{ 0 },
	};
	struct table *table, *histogram = NULL;
	struct report_part parts[] = {
		{ views[options->view].name, views[options->view].path, column_styles, &table },
		{ options->view == CALLS_DURATIONS ? "histogram" : NULL, "calls_histogram",
		  column_styles, &histogram },
		{ 0 },
	};
	int rc = report_query_all(report, parts, parameters, err);

	if (rc == 0)
		rc = report_order(report, table, views[options->view].shown, err);
	if (rc < 0 || !report_is_text(report))
		return rc < 0 ? rc : report_print(report, err);
	report_print_warnings(report);
	if (options->view == CALLS_FLAME) {
		print_flame(report, table);
		return 0;
	}
	if (!table->rows.count)
		return explain_none(report, err);
	if (options->view == CALLS_SLOW)
		format_causes(table);
	if (options->view == CALLS_SLOW || options->view == CALLS_TREE)
		format_calls(table, options->view == CALLS_TREE);
	if (histogram)
		print_durations(report, table, histogram);
	else
		output_text(&report->terminal, table);
	return 0;
}
