#include "analyzer/render/layout.h"
#include "analyzer/report/phrases.h"
#include "analyzer/report/reports.h"

#define ROWS_SHOWN 15

static const struct column column_styles[] = {
	{ .name = "share", .unit = UNIT_SHARE },
	{ .name = "count", .unit = UNIT_COUNT },
	{ .name = "max_ns", .expendable = 1 },
	{ .name = "site", .null_text = "(unknown)" },
	{ .name = "function", .shrinks = true },
	{ .name = "thread", .shrinks = true },
	{ .name = "waker_tid", .heading = "TID", .null_text = "", .expendable = 2 },
	{ .name = "waker", .heading = "WAITED FOR", .shrinks = true },
	{ 0 },
};

int report_waits(struct report *report, struct error *err)
{
	struct table *sources, *sites, *wakers;
	struct report_part parts[] = {
		{ "sources", "wait_sources", column_styles, &sources },
		{ "sites", "wait_sites", column_styles, &sites },
		{ "wakers", "wait_wakers", column_styles, &wakers },
		{ 0 },
	};
	int rc = report_query_all(report, parts, NULL, err);

	if (rc < 0)
		return rc;

	/* --sort and --limit apply to each table that has the column; the sources lead. */
	struct table *const tables[] = { wakers, sites, sources };
	bool is_known = !report->sort;

	for (size_t i = 0; i < LENGTH_OF(tables); i++)
		is_known = is_known || table_can_sort(tables[i], report->sort);
	for (size_t i = 0; i < LENGTH_OF(tables) && rc == 0; i++)
		if (!is_known || !report->sort || table_can_sort(tables[i], report->sort))
			rc = report_order(report, tables[i], ROWS_SHOWN, err);
	if (rc < 0 || !report_is_text(report))
		return rc < 0 ? rc : report_print(report, err);
	report_print_warnings(report);
	if (!sources->rows.count) {
		layout_print_wrapped(&report->terminal, 0, "No thread was seen to block.");
		return 0;
	}
	sources->title = "Blocked time, by what ended it";
	output_text(&report->terminal, sources);
	report_print_table(report, sites, "By where it was spent");
	table_column(wakers, "source")->audience = AUDIENCE_MACHINE;
	report_print_table(report, wakers,
			   "Who holds up whom (waits for one's own children come later)");
	if (!sites->rows.count) {
		fputc('\n', report->terminal.stream);
		layout_print_wrapped(
			&report->terminal, 0,
			"For the place of each wait (futex, pipe read, fsync, child, sleep, poll), "
			"record with --profile io,stacks.");
	}
	return 0;
}
