#include "analyzer/derive/derive.h"
#include "analyzer/derive/tables/tables.h"
#include "analyzer/render/layout.h"
#include "analyzer/report/phrases.h"
#include "analyzer/report/reports.h"

#define THREADS_SHOWN 10
#define WORST_SHOWN 5

static const struct column column_styles[] = {
	{ .name = "time_ns", .unit = UNIT_TIME },
	{ .name = "dur", .heading = "DELAY" },
	{ .name = "thread", .shrinks = true },
	{ .name = "name", .audience = AUDIENCE_MACHINE },
	{ .name = "count", .unit = UNIT_COUNT },
	{ .name = "min_ns", .expendable = 4 },
	{ .name = "mean_ns", .expendable = 2 },
	{ .name = "p90_ns", .expendable = 3 },
	{ .name = "p999_ns", .heading = "P99.9", .expendable = 1 },
	{ .name = "low_ns", .heading = "FROM" },
	{ .name = "high_ns", .heading = "BELOW" },
	{ .name = "wakeups", .unit = UNIT_COUNT },
	{ .name = "preemptions", .unit = UNIT_COUNT },
	{ .name = "wake_source", .heading = "WOKEN BY", .null_text = "(preempted)" },
	{ .name = "cpu", .expendable = 2 },
	{ .name = "culprit_tid", .heading = "TID", .null_text = "", .expendable = 1 },
	{ .name = "culprit",
	  .heading = "CPU HELD BY",
	  .shrinks = true,
	  .null_text = "(idle or unknown)" },
	{ .name = "held_ns", .heading = "FOR" },
	{ .name = "others", .expendable = 3 },
	{ .name = "late_ns", .heading = "LATE TIMER", .hide_if_empty = true },
	{ .name = "since_due_ns", .heading = "BOTH", .hide_if_empty = true },
	{ .name = "slack_ns", .audience = AUDIENCE_MACHINE },
	{ .name = "queue_ns", .audience = AUDIENCE_MACHINE },
	{ .name = "worst_late_ns", .heading = "= LATE TIMER" },
	{ .name = "worst_queue_ns", .heading = "+ QUEUE" },
	{ 0 },
};

struct tables {
	struct table *overall, *threads, *histogram, *worst, *intervals, *timers;
};

static bool has_timer_wakeup(const struct table *worst)
{
	for (size_t row = 0; row < worst->rows.count; row++)
		if (strcmp(table_text(worst, row, "wake_source"), "timer") == 0)
			return true;
	return false;
}

static void print_text(const struct report *report, const struct tables *tables)
{
	report_print_warnings(report);
	if (!tables->overall->rows.count) {
		layout_print_wrapped(
			&report->terminal, 0,
			"No whole wait for a CPU was seen, so the latency is unknown.");
		return;
	}
	tables->overall->title = "Waits for a CPU (percentiles within 1%)";
	output_text(&report->terminal, tables->overall);
	table_column(tables->histogram, "count")->audience = AUDIENCE_MACHINE;
	table_column(tables->worst, "kind")->audience = AUDIENCE_MACHINE;
	phrase_add_bars(report, tables->histogram, "count", 0);
	report_print_table(report, tables->histogram, NULL);
	report_print_table(report, tables->threads, "By thread");
	table_column(tables->timers, "late_ns")->audience = AUDIENCE_MACHINE;
	table_limit(tables->timers, THREADS_SHOWN);
	report_print_table(report, tables->timers, "From a timer's deadline until the thread ran");
	if (tables->intervals)
		report_print_table(report, tables->intervals, "Over time");
	report_print_table(report, tables->worst, "The worst");
	if (!tables->timers->rows.count && has_timer_wakeup(tables->worst)) {
		fputc('\n', report->terminal.stream);
		layout_print_wrapped(&report->terminal, 0,
				     "A timer may have been late before its wake-up, too: "
				     "--profile +timers shows that.");
	}
}

int report_latency(struct report *report, const struct latency_options *options, struct error *err)
{
	struct tables tables = { 0 };
	const struct parameter parameters[] = {
		{ ":worst", options->worst ? options->worst : WORST_SHOWN, NULL },
		{ ":interval", options->interval_ns, NULL },
		{ 0 }
	};
	struct report_part parts[] = {
		{ "overall", "latency", column_styles, &tables.overall },
		{ "threads", "latency_threads", column_styles, &tables.threads },
		{ "histogram", "latency_histogram", column_styles, &tables.histogram },
		{ "worst", "latency_worst", column_styles, &tables.worst },
		{ "timers", "latency_timers", column_styles, &tables.timers },
		{ options->interval_ns ? "intervals" : NULL, "latency_intervals", column_styles,
		  &tables.intervals },
		{ 0 },
	};
	int rc = derive_now(report->store,
			    DERIVATIONS(&focus_derivation, &latency_derivation, &timers_derivation,
					&worst_derivation),
			    err);

	if (rc >= 0)
		rc = report_query_all(report, parts, parameters, err);
	if (rc < 0)
		return rc;

	struct table *main = options->worst	? tables.worst
			     : tables.intervals ? tables.intervals
						: tables.threads;

	rc = report_order(report, main, main == tables.threads ? THREADS_SHOWN : 0, err);
	if (rc < 0 || !report_is_text(report))
		return rc < 0 ? rc : report_print(report, err);
	if (main != tables.threads)
		table_limit(tables.threads, THREADS_SHOWN);
	print_text(report, &tables);
	return 0;
}
