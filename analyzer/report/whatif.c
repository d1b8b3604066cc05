#include "analyzer/analysis/replay.h"
#include "analyzer/render/layout.h"
#include "analyzer/report/diagnosis.h"
#include "analyzer/report/phrases.h"

#define LABEL_WIDTH 10
#define ASSUMPTION                                                                              \
	"A trace shows the order that happened, so a -j limit or a lock's order looks like a "  \
	"dependency. Work, sleeps and I/O are taken to last as long as they did, with nothing " \
	"else running."

static const struct column columns[] = {
	{ .name = "cpus" },
	{ .name = "estimate_ns", .unit = UNIT_DURATION },
	{ .name = "lower_ns", .unit = UNIT_DURATION },
	{ .name = "upper_ns", .unit = UNIT_DURATION },
	{ .name = "speedup", .unit = UNIT_RATIO },
	{ .name = "wall_ns", .audience = AUDIENCE_MACHINE },
	{ .name = "work_ns", .audience = AUDIENCE_MACHINE },
	{ .name = "span_ns", .audience = AUDIENCE_MACHINE },
	{ 0 },
};

static int find_speedups(const struct report *report, const struct whatif_options *options,
			 double *speedups, struct error *err)
{
	const struct focus *focus = report->focus;

	for (uint32_t utid = 0; utid < focus->utid_limit; utid++)
		speedups[utid] = 1;
	for (size_t i = 0; i < options->speedup_count; i++) {
		AUTO(mem) bool *matched = mem_new(focus->utid_limit, sizeof(*matched));
		int rc = focus_match(report->store, focus, options->speedups[i].who, true, matched,
				     err);

		if (rc < 0)
			return rc;
		for (uint32_t utid = 0; utid < focus->utid_limit; utid++)
			speedups[utid] =
				matched[utid] ? options->speedups[i].factor : speedups[utid];
	}
	return 0;
}

static void add_row(struct table *table, const struct prediction *one, int64_t wall_ns)
{
	table_add_row(table,
		      (struct cell[]){ cell_integer(one->cpus), cell_integer(one->estimate_ns),
				       cell_integer(one->lower_ns), cell_integer(one->upper_ns),
				       cell_real((double)wall_ns / (double)one->estimate_ns),
				       cell_integer(wall_ns), cell_integer(one->work_ns),
				       cell_integer(one->span_ns) });
}

static void print_text(const struct report *report, const struct table *answer, struct table *curve)
{
	double work_ns = table_real(answer, 0, "work_ns"),
	       span_ns = table_real(answer, 0, "span_ns");

	report_print_warnings(report);
	phrase_print_fact(report, LABEL_WIDTH, "Estimate",
			  "%s on %d CPUs (between %s and %s), against %s recorded on %u",
			  units_duration(table_integer(answer, 0, "estimate_ns")).text,
			  (int)table_integer(answer, 0, "cpus"),
			  units_duration(table_integer(answer, 0, "lower_ns")).text,
			  units_duration(table_integer(answer, 0, "upper_ns")).text,
			  units_duration(table_integer(answer, 0, "wall_ns")).text,
			  cpulist_count(&report->focus->usable_cpus));
	phrase_print_fact(report, LABEL_WIDTH, "Work", "%s of CPU time",
			  units_duration((int64_t)work_ns).text);
	phrase_print_fact(
		report, LABEL_WIDTH, "Span",
		"%s: the longest chain, which no number of CPUs shortens; it can keep %.1f busy",
		units_duration((int64_t)span_ns).text, span_ns > 0 ? work_ns / span_ns : 0);
	phrase_add_bars(report, curve, "speedup", 0);
	report_print_table(report, curve, NULL);
	fputc('\n', report->terminal.stream);
	phrase_print_fact(report, LABEL_WIDTH, "Assumes", ASSUMPTION);
}

int report_whatif(struct report *report, const struct whatif_options *options, struct error *err)
{
	const struct focus *focus = report->focus;
	int64_t usable = MAX(cpulist_count(&focus->usable_cpus), 1),
		cpus = options->cpus ? options->cpus : usable;
	AUTO(mem) double *speedups = mem_new(focus->utid_limit, sizeof(*speedups));
	AUTO(graph) struct graph graph = { 0 };
	struct prediction predictions[REPLAY_MAX_CURVE];
	size_t count = replay_plan_curve(usable, cpus, predictions);
	struct table *answer = table_new("whatif", columns), *curve = table_new("curve", columns);

	report_add(report, answer);
	report_add(report, curve);
	buffer_add_text(&report->queries,
			"-- Without --speedup, the curve is a table.\nSELECT * FROM whatif;\n");

	int rc = find_speedups(report, options, speedups, err);

	if (rc == 0)
		rc = graph_build(&graph, report->store, focus, err);
	if (rc < 0)
		return rc;
	replay_predict(&graph, speedups, predictions, count);
	for (size_t i = 0; i < count; i++) {
		add_row(curve, &predictions[i], focus_wall_ns(focus));
		if (predictions[i].cpus == cpus)
			add_row(answer, &predictions[i], focus_wall_ns(focus));
	}
	if (report->sort || report->limit != REPORT_NO_LIMIT)
		rc = report_order(report, curve, 0, err);
	if (rc < 0 || !report_is_text(report))
		return rc < 0 ? rc : report_print(report, err);
	print_text(report, answer, curve);
	return 0;
}
