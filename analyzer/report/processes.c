#include "analyzer/render/layout.h"
#include "analyzer/report/phrases.h"
#include "analyzer/report/process_tree.h"
#include "analyzer/report/reports.h"

#define ROWS_SHOWN 100
#define MAX_INDENT 12
#define LIFE_WIDTH 24

static const struct column column_styles[] = {
	{ .name = "pid", .null_text = "" },
	{ .name = "command", .shrinks = true },
	{ .name = "program", .shrinks = true },
	{ .name = "count", .heading = "N", .unit = UNIT_COUNT },
	{ .name = "start_ns", .audience = AUDIENCE_MACHINE },
	{ .name = "dur", .heading = "WALL", .expendable = 2 },
	{ .name = "running_ns", .heading = "CPU" },
	{ .name = "max_running_ns", .heading = "MAX CPU" },
	{ .name = "subtree_running_ns", .heading = "SUBTREE", .expendable = 1 },
	{ .name = "runnable_ns", .heading = "QUEUED" },
	{ .name = "user_ns", .hide_if_empty = true, .expendable = 4 },
	{ .name = "system_ns", .heading = "SYS", .hide_if_empty = true, .expendable = 3 },
	{ 0 },
};

static void draw_rows(const struct report *report, struct table *tree)
{
	const struct focus *focus = report->focus;
	double from_ns = (double)(focus->start_ts - focus->origin_ts),
	       whole = (double)MAX(focus->end_ts - focus->start_ts, 1);

	table_column(tree, "program")->audience = AUDIENCE_MACHINE;
	table_column(tree, "count")->audience = AUDIENCE_MACHINE;
	for (size_t row = 0; row < tree->rows.count; row++) {
		AUTO(buffer) struct buffer text = { 0 };
		int64_t count = table_integer(tree, row, "count");

		if (!report->sort)
			layout_add_spaces(&text,
					  MIN(table_integer(tree, row, "depth"), MAX_INDENT));
		if (count > 1)
			buffer_printf(&text, "%s x ", units_count(count).text);
		buffer_add_text(&text, table_text(tree, row, "command"));
		table_set(tree, row, "command", cell_text(text.data));
	}
	phrase_add_exits(tree);

	size_t width = phrase_add_drawing(report, tree, "life", "LIFE", LIFE_WIDTH);

	for (size_t row = 0; row < tree->rows.count; row++) {
		AUTO(buffer) struct buffer bar = { 0 };
		double start = (table_real(tree, row, "start_ns") - from_ns) / whole;

		chart_add_span(&bar, &report->terminal, start,
			       start + table_real(tree, row, "dur") / whole, width);
		table_set(tree, row, "life", cell_slice(buffer_slice(&bar)));
	}
}

int report_processes(struct report *report, const struct processes_options *options,
		     struct error *err)
{
	const struct parameter parameters[] = { { ":failed", options->failed, NULL }, { 0 } };
	const char *path = options->by_program ? "schema/reports/processes_by_program.sql"
					       : "schema/reports/processes.sql";
	struct table *table;
	int rc = report_query(report, options->by_program ? "programs" : "processes", path,
			      parameters, column_styles, &table, err);

	if (rc < 0)
		return rc;
	if (!options->by_program) {
		struct table *flat = table;

		table = process_tree_make(flat, report->format == FORMAT_TEXT && !options->expand &&
							!report->sort);
		report->tables.items[report->tables.count - 1] = table;
		table_free(flat);
		/* Among the failures alone, a subtree is not whole. */
		for (size_t row = 0; options->failed && row < table->rows.count; row++)
			table_set(table, row, "subtree_running_ns", cell_null());
		table_column(table, "subtree_running_ns")->hide_if_empty = true;
	}
	rc = report_order(report, table, options->expand ? 0 : ROWS_SHOWN, err);
	if (rc == 0 && !options->by_program && report->format == FORMAT_TEXT)
		draw_rows(report, table);
	if (rc < 0 || table->rows.count || !report_is_text(report))
		return rc < 0 ? rc : report_print(report, err);
	report_print_warnings(report);
	layout_print_wrapped(&report->terminal, 0,
			     options->failed ? "No process is known to have failed."
					     : "No process was seen.");
	return 0;
}
