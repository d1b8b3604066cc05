#include <math.h>

#include "analyzer/render/layout.h"
#include "analyzer/report/code_names.h"
#include "analyzer/report/diagnosis.h"

#define ROWS_SHOWN 6
/* Text leaves out a change that is less than this share of the old wall time. */
#define LEAST_SHARE 0.005
#define MOST_SAME_SHARE 0.1

static const struct {
	const char *table, *title, *name, *detail;
} aspects[ASPECTS] = {
	[ASPECT_BUCKET] = { "buckets", "Wall time, by where the CPUs went", "bucket", NULL },
	[ASPECT_PROGRAM] = { "programs", "CPU time, by program", "program", NULL },
	[ASPECT_PATH] = { "path", "The critical path, by program and state", "program", "state" },
	[ASPECT_PROCESS] = { "processes", "Lifetimes of matching processes", "command", "parent" },
};

struct units_text report_metric_text(enum metric metric, double value, bool is_change)
{
	const char *sign = value < 0 ? "-" : is_change ? "+" : "";
	struct units_text out = { "unknown" };

	if (!isfinite(value))
		return out;
	if (metric_specs[metric].is_duration)
		snprintf(out.text, sizeof(out.text), "%s%.30s", sign,
			 units_duration(llround(fabs(value))).text);
	else
		snprintf(out.text, sizeof(out.text), "%s%.*f", sign,
			 value == round(value) || fabs(value) >= 100 ? 0 : 2, fabs(value));
	return out;
}

static struct cell metric_cell(enum metric metric, double value)
{
	return metric != METRIC_PARALLELISM && isfinite(value) &&
			       (metric_specs[metric].is_duration || value == round(value))
		       ? cell_integer(llround(value))
		       : cell_real(value);
}

/* A change within the noise is no sign of sameness if it is large itself. */
static bool is_too_noisy(struct estimate change, double old)
{
	return fabs(change.value) <= change.margin &&
	       fabs(change.value) > MOST_SAME_SHARE * fabs(old);
}

static const char *direction(struct estimate change, double old)
{
	if (isnan(change.value))
		return "unknown";
	if (is_too_noisy(change, old))
		return "too noisy";
	return fabs(change.value) <= change.margin ? "same" : change.value > 0 ? "higher" : "lower";
}

/* With unknown exits, the count of failures is only a lower bound. */
static double mean_of(const run_list *runs, enum metric metric)
{
	ARRAY_EACH(run, *runs)
		if (metric == METRIC_FAILED && run->unknown_exits)
			return NAN;
	return metrics_mean(runs, metric);
}

static struct table *summary_table(const struct comparison *comparison)
{
	static const struct column columns[] = {
		{ .name = "metric" },
		{ .name = "old", .audience = AUDIENCE_MACHINE },
		{ .name = "new", .audience = AUDIENCE_MACHINE },
		{ .name = "change", .audience = AUDIENCE_MACHINE },
		{ .name = "noise", .audience = AUDIENCE_MACHINE },
		{ .name = "old_text", .heading = "OLD", .audience = AUDIENCE_TEXT },
		{ .name = "new_text", .heading = "NEW", .audience = AUDIENCE_TEXT },
		{ .name = "change_text", .heading = "CHANGE", .audience = AUDIENCE_TEXT },
		{ .name = "percent", .heading = "", .unit = UNIT_PERCENT, .null_text = "" },
		{ .name = "noise_text", .heading = "NOISE", .audience = AUDIENCE_TEXT },
		{ .name = "verdict" },
		{ 0 },
	};
	struct table *table = table_new("summary", columns);

	for (enum metric metric = 0; metric < METRIC_HEADLINES; metric++) {
		double old = mean_of(&comparison->runs[SIDE_OLD], metric),
		       new = mean_of(&comparison->runs[SIDE_NEW], metric);
		struct estimate change = metrics_change(&comparison->runs[SIDE_OLD],
							&comparison->runs[SIDE_NEW], metric);

		if (isnan(new - old))
			change.value = NAN;
		table_add_row(
			table,
			(struct cell[]){
				cell_text(metric_specs[metric].name), metric_cell(metric, old),
				metric_cell(metric, new), metric_cell(metric, change.value),
				metric_cell(metric, change.margin),
				cell_text(report_metric_text(metric, old, false).text),
				cell_text(report_metric_text(metric, new, false).text),
				cell_text(report_metric_text(metric, change.value, true).text),
				cell_real(100 * change.value / old),
				cell_text(report_metric_text(metric, change.margin, false).text),
				cell_text(direction(change, old)) });
	}
	return table;
}

static struct table *new_aspect_table(enum aspect aspect)
{
	static const char *const durations[] = { "old_ns", "new_ns", "change_ns" };
	struct table *table = table_new(aspects[aspect].table, NULL);
	enum audience of_counts = aspect == ASPECT_PROGRAM || aspect == ASPECT_PROCESS
					  ? AUDIENCE_ALL
					  : AUDIENCE_MACHINE;

	table_add_column(table, (struct column){ .name = aspects[aspect].name,
						 .heading = aspect == ASPECT_BUCKET ? "USE" : NULL,
						 .shrinks = true });
	if (aspects[aspect].detail)
		table_add_column(table, (struct column){ .name = aspects[aspect].detail });
	for (size_t i = 0; i < LENGTH_OF(durations); i++)
		table_add_column(table,
				 (struct column){ .name = durations[i], .unit = UNIT_DURATION });
	table_add_column(
		table,
		(struct column){ .name = "old_count", .heading = "OLD N", .audience = of_counts });
	table_add_column(
		table,
		(struct column){ .name = "new_count", .heading = "NEW N", .audience = of_counts });
	if (aspect == ASPECT_PROCESS)
		table_add_column(table, (struct column){ .name = "cpu_change_ns",
							 .heading = "CPU CHANGE",
							 .unit = UNIT_DURATION });
	return table;
}

static int largest_first(const void *left, const void *right)
{
	const struct difference *a = left, *b = right;
	int order = COMPARE(fabs(b->ns[SIDE_NEW] - b->ns[SIDE_OLD]),
			    fabs(a->ns[SIDE_NEW] - a->ns[SIDE_OLD]));

	return order ? order : strcmp(a->name, b->name);
}

static struct table *aspect_table(const struct comparison *comparison, enum aspect aspect,
				  double least_ns)
{
	struct table *table = new_aspect_table(aspect);
	AUTO(array) ARRAY(struct difference) means = { 0 };

	ARRAY_EACH(sums, comparison->aspects[aspect].list) {
		struct difference *mean = ARRAY_PUSH(means);

		*mean = *sums;
		for (int side = 0; side < SIDES; side++) {
			mean->ns[side] /= (double)comparison->runs[side].count;
			mean->cpu_ns[side] /= (double)comparison->runs[side].count;
			mean->count[side] /= (double)comparison->runs[side].count;
		}
	}
	if (aspect == ASPECT_PROCESS && means.items)
		means.count = comparison_pair_changed(means.items, means.count);
	ARRAY_SORT(means, largest_first);
	ARRAY_EACH(mean, means) {
		int64_t old_ns = llround(mean->ns[SIDE_OLD]), new_ns = llround(mean->ns[SIDE_NEW]);

		if ((double)llabs(new_ns - old_ns) < least_ns)
			break;

		size_t row = table_add_row(table, NULL);

		table_set(table, row, aspects[aspect].name, cell_text(mean->name));
		if (aspects[aspect].detail)
			table_set(table, row, aspects[aspect].detail, cell_text(mean->detail));
		table_set(table, row, "old_ns", cell_integer(old_ns));
		table_set(table, row, "new_ns", cell_integer(new_ns));
		table_set(table, row, "change_ns", cell_integer(new_ns - old_ns));
		table_set(table, row, "old_count",
			  metric_cell(METRIC_PROCESSES, mean->count[SIDE_OLD]));
		table_set(table, row, "new_count",
			  metric_cell(METRIC_PROCESSES, mean->count[SIDE_NEW]));
		if (aspect == ASPECT_PROCESS)
			table_set(table, row, "cpu_change_ns",
				  cell_integer(llround(mean->cpu_ns[SIDE_NEW] -
						       mean->cpu_ns[SIDE_OLD])));
	}
	return table;
}

static struct table *functions_table(const struct comparison *comparison, enum function_time time)
{
	static const char *const names[FUNCTION_TIMES][2] = {
		[TIME_RUNNING] = { "functions", "Functions whose own CPU time changed" },
		[TIME_BLOCKED] = { "blocked_functions", "Functions whose blocked time changed" },
		[TIME_AS_FRAME] = { "calling_functions", "Functions whose CPU time changed, with "
							 "the library code that they call" },
	};
	static const struct column columns[] = {
		{ .name = "function", .shrinks = true, .null_text = "-" },
		{ .name = "old_ns", .unit = UNIT_DURATION },
		{ .name = "new_ns", .unit = UNIT_DURATION },
		{ .name = "change_ns", .unit = UNIT_DURATION },
		{ .name = "noise_ns", .unit = UNIT_DURATION },
		{ .name = "critical_change_ns",
		  .heading = "ON THE PATH",
		  .unit = UNIT_DURATION,
		  .hide_if_empty = true },
		{ 0 },
	};
	struct table *table = table_new(names[time][0], columns);
	AUTO(array) function_change_list changes = { 0 };

	table->title = names[time][1];
	function_changes_list(&comparison->functions, time, &changes);
	ARRAY_EACH(change, changes) {
		int64_t old_ns = llround(change->old_ns), new_ns = llround(change->new_ns);

		table_add_row(table,
			      (struct cell[]){ cell_text(change->name), cell_integer(old_ns),
					       cell_integer(new_ns), cell_integer(new_ns - old_ns),
					       cell_integer(llround(change->noise_ns)),
					       isnan(change->critical_change_ns)
						       ? cell_null()
						       : cell_integer(llround(
								 change->critical_change_ns)) });
	}
	return table;
}

/* Whether a function changed by much more with the library code that it calls than by itself. */
static bool changes_in_libraries(const struct comparison *comparison)
{
	AUTO(array) function_change_list own = { 0 }, whole = { 0 };

	function_changes_list(&comparison->functions, TIME_RUNNING, &own);
	function_changes_list(&comparison->functions, TIME_AS_FRAME, &whole);
	ARRAY_EACH(change, whole) {
		double rest_ns = change->new_ns - change->old_ns;

		ARRAY_EACH(part, own)
			rest_ns -= part->name == change->name ? part->new_ns - part->old_ns : 0;
		if (fabs(rest_ns) > change->noise_ns)
			return true;
	}
	return false;
}

int report_add_diff(struct report *report, const struct comparison *comparison, struct error *err)
{
	double least_ns =
		report_is_text(report)
			? LEAST_SHARE * metrics_mean(&comparison->runs[SIDE_OLD], METRIC_WALL)
			: 0;
	int rc = 0;

	for (size_t i = 0; i < FUNCTION_TIMES && rc == 0; i++) {
		enum function_time time =
			(enum function_time[]){ TIME_BLOCKED, TIME_RUNNING, TIME_AS_FRAME }[i];

		if (time == TIME_AS_FRAME && report_is_text(report) &&
		    !changes_in_libraries(comparison))
			continue;

		struct table *table = functions_table(comparison, time);

		if (report_is_text(report))
			code_fill_column(table, "function", code_add_function);
		report_add(report, table);
		/* They lack some of the others' columns. */
		if (!report->sort || table_can_sort(table, report->sort))
			rc = report_order(report, table, ROWS_SHOWN, err);
	}
	for (enum aspect aspect = ASPECTS; aspect-- > 0 && rc == 0;) {
		struct table *table = aspect_table(comparison, aspect, least_ns);

		table->title = aspects[aspect].title;
		report_add(report, table);
		rc = report_order(report, table, ROWS_SHOWN, err);
	}
	report_add(report, summary_table(comparison));
	report_lead_with(report, report->tables.items[report->tables.count - 1]);
	return rc;
}

static bool has_function_changes(const struct comparison *comparison)
{
	AUTO(array) function_change_list changes = { 0 };

	for (enum function_time time = 0; time < FUNCTION_TIMES; time++)
		function_changes_list(&comparison->functions, time, &changes);
	return changes.count;
}

void report_print_diff(const struct report *report, const struct comparison *comparison)
{
	const run_list *old = &comparison->runs[SIDE_OLD], *new = &comparison->runs[SIDE_NEW];
	struct estimate change = metrics_change(old, new, METRIC_WALL);
	double before = metrics_mean(old, METRIC_WALL);
	bool is_same = fabs(change.value) <= change.margin;
	AUTO(buffer) struct buffer line = { 0 };

	buffer_printf(&line, "%s: wall time went from %s to %s",
		      is_too_noisy(change, before) ? "Too noisy to tell"
		      : is_same			   ? "No change beyond noise"
		      : change.value > 0	   ? "Slower"
						   : "Faster",
		      report_metric_text(METRIC_WALL, before, false).text,
		      report_metric_text(METRIC_WALL, before + change.value, false).text);
	if (before > 0)
		buffer_printf(&line, " (%+.1f%%, give or take %.1f%%)", 100 * change.value / before,
			      100 * change.margin / before);
	if (old->count + new->count == 2)
		buffer_add_text(
			&line,
			". With one run a side the noise is assumed; give several to measure it.");
	else
		buffer_printf(&line, ", over %zu and %zu runs.%s", old->count, new->count,
			      is_too_noisy(change, before)
				      ? " More runs, or a quieter machine, would tell."
				      : "");
	layout_print_wrapped(&report->terminal, 0, line.data);
	ARRAY_EACH(table, report->tables)
		report_print_table(report, *table, (*table)->title);
	if (is_same || comparison->functions.lacks_stacks ||
	    !comparison->functions.functions.count || has_function_changes(comparison))
		return;
	fputc('\n', report->terminal.stream);
	layout_print_wrapped(&report->terminal, 0,
			     "No function changed by more than its sampling error. More runs, or "
			     "longer ones, would tell.");
}
