#include <math.h>

#include "analyzer/derive/derive.h"
#include "analyzer/derive/tables/tables.h"
#include "analyzer/render/layout.h"
#include "analyzer/report/phrases.h"
#include "analyzer/report/reports.h"

#define PROCESSES_SHOWN 16
#define LEVELS_SHOWN 16
#define LABEL_WIDTH 13

struct tables {
	struct table *concurrency, *summary, *levels, *activity;
};

typedef ARRAY(struct series) series_list;

static void series_list_cleanup(series_list *list)
{
	ARRAY_EACH(series, *list) {
		free((double *)series->values);
		free((char *)series->label);
	}
	free(list->items);
}

static double *add_series(series_list *list, const struct table *table, const char *column,
			  size_t rows, enum style style)
{
	double *values = phrase_series(table, column), sum = 0;

	for (size_t i = 0; i < table->rows.count; i++)
		sum += values[i];
	/* The rarer kinds are drawn only where there is something to see. */
	if (rows == 1 && sum < 0.01 * (double)table->rows.count) {
		free(values);
		return NULL;
	}
	*ARRAY_PUSH(*list) = (struct series){ mem_string(column), values, table->rows.count, rows,
					      .style = style };
	return values;
}

static void add_process_strips(series_list *list, const struct report *report,
			       const struct table *activity, bool with_io)
{
	const size_t count = phrase_activity_buckets(report).count;
	double *values = NULL;

	for (size_t row = 0; row < activity->rows.count; row++) {
		size_t bucket = table_integer(activity, row, "bucket");

		if (!values || table_integer(activity, row, "upid") !=
				       table_integer(activity, row - 1, "upid")) {
			values = mem_new(count, sizeof(*values));
			*ARRAY_PUSH(*list) = (struct series){
				mem_printf("%lld %s",
					   (long long)table_integer(activity, row, "pid"),
					   table_text(activity, row, "command")),
				values, count, 0, .style = STYLE_ACCENT
			};
		}
		if (bucket < count)
			values[bucket] = fmin(table_real(activity, row, "running") +
						      table_real(activity, row, "runnable") +
						      with_io * table_real(activity, row, "io"),
					      1);
	}
}

static void print_chart(const struct report *report, const struct tables *tables, bool with_io)
{
	AUTO(series_list) series_list list = { 0 };

	if (!tables->concurrency->rows.count)
		return;
	add_series(&list, tables->concurrency, "active", 3, STYLE_WARNING);
	add_series(&list, tables->concurrency, "running", 3, STYLE_GOOD);
	add_series(&list, tables->concurrency, "runnable", 1, STYLE_BAD);
	add_series(&list, tables->concurrency, "io", 1, STYLE_ACCENT);
	add_series(&list, tables->concurrency, "outside", 1, STYLE_DIM);
	add_series(&list, tables->concurrency, "unknown", 1, STYLE_DIM);
	if (tables->activity)
		add_process_strips(&list, report, tables->activity, with_io);
	phrase_print_chart(report, list.items, list.count,
			   (double)cpulist_count(&report->focus->usable_cpus));
}

static void print_text(const struct report *report, const struct tables *tables, bool with_io)
{
	const struct table *summary = tables->summary;

	report_print_warnings(report);
	print_chart(report, tables, with_io);
	fputc('\n', report->terminal.stream);
	phrase_print_fact(report, LABEL_WIDTH, "Running",
			  "mean %.2f, peak %lld, on %lld usable CPUs, over %s",
			  table_real(summary, 0, "mean_running"),
			  (long long)table_integer(summary, 0, "peak_running"),
			  (long long)table_integer(summary, 0, "cpus"),
			  units_duration(table_integer(summary, 0, "wall_ns")).text);
	phrase_print_fact(
		report, LABEL_WIDTH, "Active", "mean %.2f, peak %lld (running + runnable%s)",
		table_real(summary, 0, "mean_active"),
		(long long)table_integer(summary, 0, "peak_active"), with_io ? " + in I/O" : "");
	phrase_add_bars(report, tables->levels, "share", 1);
	report_print_table(report, tables->levels, NULL);
}

int report_concurrency(struct report *report, bool with_io, struct error *err)
{
	static const struct column levels[] = {
		{ .name = "dur", .heading = "TIME" },
		{ .name = "share", .unit = UNIT_SHARE },
		{ .name = "mean_running", .heading = "RUNNING", .unit = UNIT_DECIMAL },
		{ 0 },
	};
	bool has_strips = report->focus->has_selection;
	struct tables tables = { 0 };
	const struct parameter parameters[] = { { ":with_io", with_io, NULL },
						{ ":count", PROCESSES_SHOWN, NULL },
						{ 0 } };
	struct report_part parts[] = {
		{ "concurrency", "concurrency", NULL, &tables.concurrency },
		{ "summary", "parallelism", NULL, &tables.summary },
		{ "levels", "levels", levels, &tables.levels },
		{ has_strips ? "activity" : NULL, "activity", NULL, &tables.activity },
		{ 0 },
	};
	int rc = derive_now(report->store,
			    has_strips ? DERIVATIONS(&focus_derivation, &concurrency_derivation,
						     &summary_derivation, &activity_derivation)
				       : DERIVATIONS(&focus_derivation, &concurrency_derivation),
			    err);

	if (rc >= 0)
		rc = report_query_all(report, parts, parameters, err);
	if (rc < 0)
		return rc;

	bool orders_levels = report_is_text(report) ||
			     (report->table && strcmp(report->table, "levels") == 0) ||
			     (report->sort && !table_can_sort(tables.concurrency, report->sort));

	/* If there are too many levels to show, those with the most time are kept. */
	if (report_is_text(report) && !report->sort && report->limit == REPORT_NO_LIMIT &&
	    tables.levels->rows.count > LEVELS_SHOWN) {
		table_sort(tables.levels, "dur", err);
		table_limit(tables.levels, LEVELS_SHOWN);
		table_sort(tables.levels, "active", err);
	}
	rc = report_order(report, orders_levels ? tables.levels : tables.concurrency, LEVELS_SHOWN,
			  err);
	if (rc < 0 || !report_is_text(report) || !tables.summary->rows.count)
		return rc < 0 ? rc : report_print(report, err);
	print_text(report, &tables, with_io);
	return 0;
}
