#include <math.h>

#include "analyzer/render/layout.h"
#include "analyzer/report/code_names.h"
#include "analyzer/report/phrases.h"
#include "analyzer/report/reports.h"
#include "common/base/function_name.h"

#define ROWS_SHOWN 20
#define BUCKETS 200
#define CHART_ROWS 4
#define LABEL_WIDTH 13
#define NO_PEAK (-1)

static const struct column column_styles[] = {
	{ .name = "caller", .null_text = "(unknown)", .shrinks = true },
	{ .name = "unfreed_bytes",
	  .heading = "NOT FREED",
	  .unit = UNIT_SIZE,
	  .hide_if_empty = true },
	{ .name = "unfreed_blocks",
	  .heading = "BLOCKS",
	  .unit = UNIT_COUNT,
	  .hide_if_empty = true },
	{ .name = "at_peak_bytes", .heading = "AT PEAK", .unit = UNIT_SIZE, .hide_if_empty = true },
	{ .name = "bytes", .heading = "ALLOCATED", .unit = UNIT_SIZE },
	{ .name = "blocks", .heading = "CALLS", .unit = UNIT_COUNT },
	{ .name = "mean_life_ns", .heading = "MEAN LIFE", .expendable = 1 },
	{ .name = "time_ns", .unit = UNIT_TIME },
	{ .name = "live_bytes", .heading = "LIVE", .unit = UNIT_SIZE },
	{ .name = "peak_bytes", .heading = "PEAK", .unit = UNIT_SIZE },
	{ 0 },
};

static bool is_known(const struct table *table, size_t row, const char *column)
{
	return table_get(table, row, column).type != CELL_NULL;
}

static int64_t find_peak_ts(const struct table *live)
{
	int64_t ts = NO_PEAK, most = -1;

	for (size_t row = 0; row < live->rows.count; row++) {
		if (!is_known(live, row, "peak_bytes") ||
		    table_integer(live, row, "peak_bytes") <= most)
			continue;
		most = table_integer(live, row, "peak_bytes");
		ts = table_integer(live, row, "peak_ts");
	}
	return ts;
}

static void warn_of_doubts(struct report *report, const struct table *summary)
{
	const char *missing = table_text(summary, 0, "missing");

	if (strcmp(missing, "results") == 0)
		report_warn(
			report,
			"Some calls of the allocator ended unseen, so blocks may be missing. If an "
			"exception such as bad_alloc left them, trace malloc without operator new. "
			"If they jump to another file, trace that file with --alloc too, or build "
			"with -fno-optimize-sibling-calls.");
	else if (strcmp(missing, "wrapper_frees") == 0)
		report_warn(report,
			    "A traced wrapper returns an address inside the block that it "
			    "allocates, and that block was freed without it. Add the wrapper's own "
			    "free, as --alloc BINARY:SYMBOL=free, or leave the wrapper out.");
	else if (strcmp(missing, "layers") == 0)
		report_warn(
			report,
			"Some blocks lie inside another function's live block, as a "
			"pool's do, and would count twice. Trace one layer only: the pool, or the "
			"allocator under it. If there is no pool, a function that frees is not "
			"traced.");
	else if (strcmp(missing, "inner_blocks") == 0)
		report_warn(report,
			    "A traced wrapper allocates other blocks besides the one that it "
			    "returns, and those are missing. Leave that wrapper out of --alloc.");
	else if (strcmp(missing, "frees") == 0)
		report_warn(
			report,
			"Some addresses were allocated twice with no free between, so frees are "
			"missing. Add the function that frees them: --alloc BINARY:SYMBOL=free.");
	else if (*missing)
		report_warn(report, "Events are missing, and allocations and frees may be among "
				    "them. Record again with a larger --buffer-size.");
	if (is_known(summary, 0, "stopped_ns"))
		report_warn(report,
			    "Allocations were traced only until %s, and every figure is of the "
			    "blocks up to then. Raise --max-rate or --max-calls.",
			    units_duration(table_integer(summary, 0, "stopped_ns")).text);
	if (table_integer(summary, 0, "began_earlier"))
		report_warn(report, "The program began before the recording. Its earlier blocks "
				    "are unknown, and count in no figure.");
}

static void print_amount(const struct report *report, const char *label, const char *before,
			 int64_t bytes, int64_t blocks, const char *after)
{
	AUTO(buffer) struct buffer count = { 0 };

	phrase_add_count(&count, blocks, "block", "blocks");
	phrase_print_fact(report, LABEL_WIDTH, label, "%s%s in %s%s", before,
			  units_size(bytes).text, buffer_text(&count), after);
}

static void print_unfreed(const struct report *report, const struct table *summary)
{
	bool is_bound = strcmp(table_text(summary, 0, "unfreed_basis"), "upper_bound") == 0;
	const char *when = is_known(summary, 0, "stopped_ns") ? ", live when tracing stopped"
			   : is_bound ? "; some were live when the recording ended"
			   : table_integer(summary, 0, "began_earlier")
				   ? ", and an unknown part of the earlier ones"
				   : "";

	if (is_known(summary, 0, "unfreed_bytes"))
		print_amount(report, "Never freed", is_bound ? "at most " : "",
			     table_integer(summary, 0, "unfreed_bytes"),
			     table_integer(summary, 0, "unfreed_blocks"), when);
	else
		phrase_print_fact(report, LABEL_WIDTH, "Never freed", "unknown");
}

static void print_summary(const struct report *report, const struct table *summary)
{
	int64_t min_bytes = table_integer(summary, 0, "min_bytes");
	AUTO(mem) char *least = mem_printf(" of %s or more", units_size(min_bytes).text);
	bool is_partial =
		is_known(summary, 0, "stopped_ns") || table_integer(summary, 0, "began_earlier");

	print_amount(report, "Allocated",
		     is_known(summary, 0, "missing") || is_known(summary, 0, "stopped_ns")
			     ? "at least "
			     : "",
		     table_integer(summary, 0, "bytes"), table_integer(summary, 0, "blocks"),
		     min_bytes ? least : "");
	if (is_known(summary, 0, "peak_bytes"))
		phrase_print_fact(report, LABEL_WIDTH, "Peak", "%s%s live, at %s",
				  is_partial ? "at least " : "",
				  units_size(table_integer(summary, 0, "peak_bytes")).text,
				  units_duration(table_integer(summary, 0, "peak_time_ns")).text);
	else
		phrase_print_fact(report, LABEL_WIDTH, "Peak", "unknown");
	print_unfreed(report, summary);
}

static void print_chart(const struct report *report, const struct table *live, int64_t peak_bytes)
{
	static const char *const labels[] = { "live bytes", "live KB", "live MB", "live GB" };
	AUTO(mem) double *values = phrase_series(live, "peak_bytes");
	size_t scale = 0;
	double unit = 1;

	for (; scale + 1 < LENGTH_OF(labels) && (double)peak_bytes >= 10 * 1024 * unit; scale++)
		unit *= 1024;
	for (size_t row = 0; row < live->rows.count; row++)
		values[row] = is_known(live, row, "peak_bytes") ? values[row] / unit : NAN;
	fputc('\n', report->terminal.stream);
	phrase_print_chart(report,
			   &(struct series){ labels[scale], values, live->rows.count, CHART_ROWS,
					     .style = STYLE_ACCENT },
			   1, ceil((double)peak_bytes / unit));
}

static bool has_unknown_caller(const struct table *callers)
{
	for (size_t row = 0; row < callers->rows.count; row++)
		if (!is_known(callers, row, "caller"))
			return true;
	return false;
}

static void add_caller(struct buffer *out, const struct table *callers, size_t row)
{
	function_name_add_short(out,
				slice_of(is_known(callers, row, "caller")
						 ? table_text(callers, row, "caller")
						 : table_column(callers, "caller")->null_text));
}

static void print_text(const struct report *report, const struct table *summary,
		       const struct table *live, struct table *callers)
{
	report_print_warnings(report);
	if (!live->rows.count) {
		layout_print_wrapped(
			&report->terminal, 0,
			is_known(summary, 0, "min_bytes")
				? "No allocation was seen. The program may use another file's "
				  "allocator, or only blocks below --alloc-min."
				: "There are no allocations in this recording. Record with --alloc "
				  "BINARY.");
		return;
	}
	print_summary(report, summary);
	if (table_integer(summary, 0, "peak_bytes"))
		print_chart(report, live, table_integer(summary, 0, "peak_bytes"));

	bool lacks_symbols = has_unknown_caller(callers);

	code_fill_column(callers, "caller", add_caller);
	report_print_table(report, callers, NULL);
	if (lacks_symbols)
		layout_print_wrapped(
			&report->terminal, 0,
			"(unknown) is all the callers that have no symbol. To tell them "
			"apart, record a build that is not stripped.");
}

int report_allocs(struct report *report, struct error *err)
{
	struct table *live, *callers, *summary;
	struct report_part parts[] = {
		{ "callers", "allocs_callers", column_styles, &callers },
		{ "summary", "allocs_summary", column_styles, &summary },
		{ 0 },
	};
	int rc = report_query(report, "live", "schema/reports/allocs_live.sql",
			      (struct parameter[]){ { ":buckets", BUCKETS, NULL }, { 0 } },
			      column_styles, &live, err);

	if (rc < 0)
		return rc;
	rc = report_query_all(
		report, parts,
		(struct parameter[]){ { ":peak_ts", find_peak_ts(live), NULL }, { 0 } }, err);
	if (rc < 0)
		return rc;

	bool orders_live = report->table && strcmp(report->table, "live") == 0;

	warn_of_doubts(report, summary);
	rc = report_order(report, orders_live ? live : callers, orders_live ? 0 : ROWS_SHOWN, err);
	if (rc < 0 || !report_is_text(report))
		return rc < 0 ? rc : report_print(report, err);
	print_text(report, summary, live, callers);
	return 0;
}
