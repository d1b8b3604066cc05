#include <math.h>

#include "analyzer/derive/derive.h"
#include "analyzer/derive/tables/tables.h"
#include "analyzer/render/layout.h"
#include "analyzer/report/phrases.h"
#include "analyzer/report/reports.h"

/* A bucket with more than this share unknown is drawn as unknown. */
#define MAX_UNKNOWN_SHARE 0.5

static void print_chart(const struct report *report, const struct table *active,
			const struct table *activity, size_t all_cpus)
{
	const size_t count = phrase_activity_buckets(report).count;
	size_t cpus = count ? MIN(activity->rows.count / count, CPU_STRIPS) : 0;
	AUTO(mem)
	double *busy = phrase_series(activity, "busy"), *total = phrase_series(active, "active");
	struct series series[CPU_STRIPS + 1] = { { "active", total, active->rows.count, 2,
						   .style = STYLE_GOOD } };
	char labels[CPU_STRIPS][16];

	for (size_t row = 0; row < activity->rows.count; row++)
		if (table_real(activity, row, "unknown") > MAX_UNKNOWN_SHARE)
			busy[row] = NAN;
	for (size_t i = 0; i < cpus; i++) {
		snprintf(labels[i], sizeof(labels[i]), "cpu %d",
			 (int)table_integer(activity, i * count, "cpu"));
		series[i + 1] = (struct series){ labels[i], busy + i * count, count, 0,
						 .style = STYLE_ACCENT };
	}
	if (cpus && active->rows.count)
		phrase_print_chart(report, series, cpus + 1, (double)all_cpus);
}

int report_cpus(struct report *report, struct error *err)
{
	static const struct column column_styles[] = {
		{ .name = "usable", .audience = AUDIENCE_MACHINE },
		{ .name = "outside_ns", .expendable = 1 },
		{ .name = "offline_ns", .expendable = 3 },
		{ .name = "idle_while_queued_ns", .heading = "IDLE+QUEUE" },
		{ .name = "switches", .unit = UNIT_COUNT, .expendable = 2 },
		{ .name = "migrations", .heading = "MIGR", .unit = UNIT_COUNT, .expendable = 1 },
		{ .name = "queue_length", .heading = "QUEUE", .unit = UNIT_DECIMAL },
		{ .name = "max_queued", .heading = "MAX" },
		{ .name = "imbalance", .unit = UNIT_DECIMAL },
		{ .name = "irq_ns", .hide_if_empty = true, .expendable = 2 },
		{ .name = "steal_ns", .hide_if_empty = true, .expendable = 1 },
		{ 0 },
	};
	bool is_chart = report_is_text(report);
	struct table *cpus, *active, *activity;
	struct report_part parts[] = {
		{ "cpus", "cpus", column_styles, &cpus },
		{ "active", "active_cpus", NULL, &active },
		{ "activity", is_chart ? "cpu_strips" : "cpu_activity", NULL, &activity },
		{ 0 },
	};
	int rc =
		derive_now(report->store,
			   DERIVATIONS(&focus_derivation, &cpus_derivation, &concurrency_derivation,
				       &stolen_derivation,
				       is_chart ? &cpu_strips_derivation : &cpu_activity_derivation,
				       is_chart ? NULL : &activity_derivation),
			   err);

	if (rc >= 0)
		rc = report_query_all(report, parts, NULL, err);
	if (rc == 0)
		rc = report_order(report, cpus, 0, err);
	if (rc < 0 || !report_is_text(report))
		return rc < 0 ? rc : report_print(report, err);
	report_print_warnings(report);
	print_chart(report, active, activity, cpus->rows.count + cpus->omitted);
	report_print_table(report, cpus, NULL);
	fputc('\n', report->terminal.stream);
	layout_print_wrapped(
		&report->terminal, 0,
		"OUTSIDE is the part of BUSY that other work took. IDLE+QUEUE is the part "
		"of IDLE in which a recorded thread queued for another CPU. QUEUE is the mean "
		"number of threads that waited for the CPU, and MAX the most. IMBALANCE is how "
		"many more it had, running or queued, than the mean CPU.");
	return 0;
}
