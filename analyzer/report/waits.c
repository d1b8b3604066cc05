#include "analyzer/render/layout.h"
#include "analyzer/report/code_names.h"
#include "analyzer/report/phrases.h"
#include "analyzer/report/reports.h"
#include "common/base/function_name.h"

#define ROWS_SHOWN 15
#define TOP_ROWS 3
/* Text shows so many of a stack's callers. */
#define CALLERS_SHOWN 3

static const struct column column_styles[] = {
	{ .name = "share", .unit = UNIT_SHARE },
	{ .name = "count", .unit = UNIT_COUNT },
	{ .name = "max_ns", .expendable = 1 },
	{ .name = "site", .null_text = "(unknown)" },
	{ .name = "function", .shrinks = true },
	{ .name = "thread", .shrinks = true },
	{ .name = "waker_tid", .heading = "TID", .null_text = "", .expendable = 2 },
	{ .name = "waker", .heading = "WAITED FOR", .shrinks = true },
	{ .name = "waker_program", .heading = "WAITED FOR", .shrinks = true },
	{ .name = "processes", .unit = UNIT_COUNT },
	{ 0 },
};

static void add_stack(struct buffer *out, const struct table *stacks, size_t row)
{
	const char *callers = table_text(stacks, row, "callers"), *end = callers;

	for (int shown = 0; shown < CALLERS_SHOWN && *end; shown++)
		end = strstr(end + 1, " < ") ?: strchr(end, '\0');
	code_add_function(out, stacks, row);
	if (*table_text(stacks, row, "file") && !table_integer(stacks, row, "is_runtime")) {
		buffer_add_text(out, " (");
		code_add_place(out, stacks, row);
		buffer_add_char(out, ')');
	}
	buffer_add_text(out, *callers ? " < " : "");
	function_name_add_brief(out, (struct slice){ callers, end - callers });
	buffer_add_text(out, *end				    ? " < ..."
			     : table_integer(stacks, row, "is_cut") ? " < (cut)"
								    : "");
}

static void print_code(const struct report *report, struct table *objects, struct table *stacks)
{
	code_draw_objects(objects);
	report_print_table(report, objects,
			   "By what was waited on (idle helpers come last; a wait for a thread is "
			   "not itself critical)");
	code_draw_objects(stacks);
	table_column(stacks, "function")->null_text = "(no stack)";
	code_fill_column(stacks, "function", add_stack);
	code_hide_columns(stacks,
			  "module file line is_runtime is_cut callers share mean_ns max_ns");
	table_column(stacks, "function")->heading = "FUNCTION < ITS CALLERS";
	report_print_table(report, stacks, "By stack");
}

static bool has_timer_near_top(const struct table *wakers)
{
	for (size_t row = 0; row < MIN(wakers->rows.count, TOP_ROWS); row++)
		if (strcmp(table_text(wakers, row, "source"), "timer") == 0)
			return true;
	return false;
}

int report_waits(struct report *report, struct error *err)
{
	struct table *sources, *sites, *wakers, *objects, *stacks, *programs;
	struct report_part parts[] = {
		{ "sources", "wait_sources", column_styles, &sources },
		{ "sites", "wait_sites", column_styles, &sites },
		{ "wakers", "wait_wakers", column_styles, &wakers },
		{ "objects", "wait_objects", column_styles, &objects },
		{ "stacks", "wait_stacks", column_styles, &stacks },
		{ "programs", "wait_programs", column_styles, &programs },
		{ 0 },
	};
	int rc = report_query_all(report, parts, NULL, err);

	if (rc < 0)
		return rc;

	bool has_many_wakers = wakers->rows.count > ROWS_SHOWN;
	struct table *const tables[] = { programs, stacks, objects, wakers, sites, sources };

	rc = report_order_each(report, tables, LENGTH_OF(tables), ROWS_SHOWN, err);
	if (rc < 0 || !report_is_text(report))
		return rc < 0 ? rc : report_print(report, err);
	report_print_warnings(report);
	if (!sources->rows.count) {
		layout_print_wrapped(&report->terminal, 0, "No thread was seen to block.");
		return 0;
	}
	sources->title = "Blocked time, by what ended it";
	output_text(&report->terminal, sources);
	print_code(report, objects, stacks);
	report_print_table(report, sites, "By where it was spent");
	if (has_many_wakers)
		report_print_table(report, programs, "Between programs");
	table_column(wakers, "source")->audience = AUDIENCE_MACHINE;
	report_print_table(
		report, wakers,
		"Who holds up whom (idle helpers, and waits for one's own children, come later)");
	if (has_timer_near_top(wakers)) {
		fputc('\n', report->terminal.stream);
		layout_print_wrapped(&report->terminal, 0,
				     "A timer also ends each timeout, and each sleep of a poll. "
				     "percept path follows those to what they were waiting for.");
	}
	if (!sites->rows.count && !objects->rows.count) {
		fputc('\n', report->terminal.stream);
		layout_print_wrapped(
			&report->terminal, 0,
			"For the place of each wait (futex, pipe read, fsync, child, sleep, poll), "
			"record with --profile +stacks; for its function and object, with +code.");
	}
	return 0;
}
