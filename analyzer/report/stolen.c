#include "analyzer/report/stolen.h"

#include "analyzer/derive/derive.h"
#include "analyzer/derive/tables/tables.h"
#include "analyzer/render/layout.h"
#include "analyzer/report/phrases.h"
#include "common/base/embedded.h"

#define THIEVES_SHOWN 12
#define ROWS_SHOWN 10
/* As for a finding. */
#define HIGH_SHARE 0.05
/* Any build waits for the disk now and then, so the pressure on it has to be higher. */
#define HIGH_IO_SHARE 0.25
/* Two of /proc/stat's steps: a single one may be only a rounding. */
#define LEAST_HIGH_NS (20 * NS_PER_MS)

/* The columns of stolen_counters.sql. */
enum {
	COUNTER_STEAL,
	COUNTER_INTERRUPTS,
	COUNTER_CPU,
	COUNTER_IO,
	COUNTER_MEMORY,
	COUNTER_PROFILE
};

static const struct hint {
	int counter;
	double high_share;
	const char *profile, *includer; /* the second, if any, records all that the first does */
	const char *before, *after, *gives;
} hints[] = {
	{ COUNTER_INTERRUPTS, HIGH_SHARE, "irq", NULL,
	  "Interrupts, which include any loopback traffic, took", "of a CPU",
	  "all of them by name" },
	{ COUNTER_STEAL, HIGH_SHARE, "timers", "irq", "The hypervisor took", "of a CPU",
	  "how late that makes timers" },
	{ COUNTER_MEMORY, HIGH_SHARE, "memory", NULL, "This machine's tasks waited for memory for",
	  "of the time", "reclaim and major faults" },
	{ COUNTER_IO, HIGH_IO_SHARE, "block", NULL, "This machine's tasks waited for storage for",
	  "of the time", "each request's latency" },
};

void stolen_print_hints(const struct report *report)
{
	AUTO(query) struct query *query = NULL;
	AUTO(buffer) struct buffer text = { 0 };
	struct error ignored; /* the report is whole without them */

	if (query_open(report->store, embedded_text("schema/reports/stolen_counters.sql"), &query,
		       &ignored) < 0 ||
	    query_next(query, &ignored) <= 0)
		return;

	const char *profile = query_text(query, COUNTER_PROFILE);

	for (const struct hint *hint = hints; hint < hints + LENGTH_OF(hints); hint++) {
		double share = query_real(query, hint->counter);

		if (share < hint->high_share ||
		    share * (double)focus_wall_ns(report->focus) < LEAST_HIGH_NS ||
		    strstr(profile, hint->profile) ||
		    (hint->includer && strstr(profile, hint->includer)))
			continue;
		buffer_printf(&text, "%s%s %.0f%% %s: --profile +%s shows %s.",
			      text.size ? " " : "", hint->before, 100 * MIN(share, 1), hint->after,
			      hint->profile, hint->gives);
	}
	if (!text.size)
		return;
	fputc('\n', report->terminal.stream);
	layout_print_wrapped(&report->terminal, 0, text.data);
}

static const struct column column_styles[] = {
	{ .name = "name", .shrinks = true },
	{ .name = "count", .unit = UNIT_COUNT },
	{ .name = "scope_ns", .heading = "FROM SCOPE" },
	{ .name = "total_ns", .heading = "IN ALL" },
	{ .name = "max_ns", .heading = "LONGEST" },
	{ .name = "busiest_cpu", .heading = "MOST ON CPU", .expendable = 1 },
	{ .name = "thread", .shrinks = true },
	{ .name = "running_ns", .heading = "CPU" },
	{ .name = "steal_ns", .hide_if_empty = true },
	{ .name = "reclaim_ns", .hide_if_empty = true },
	{ .name = "thief", .heading = "MOST BY", .shrinks = true, .expendable = 1 },
	{ .name = "process", .shrinks = true },
	{ .name = "peak_bytes", .heading = "PEAK SIZE", .unit = UNIT_SIZE },
	{ .name = "major_faults", .heading = "MAJOR FAULTS", .unit = UNIT_COUNT },
	{ .name = "oom_killed_ns",
	  .heading = "OOM KILLED AT",
	  .unit = UNIT_TIME,
	  .hide_if_empty = true },
	{ .name = "steal", .unit = UNIT_SHARE },
	{ .name = "interrupts", .unit = UNIT_SHARE },
	{ .name = "cpu_pressure", .heading = "CPU PRESSURE", .unit = UNIT_SHARE },
	{ .name = "io_pressure", .heading = "IO PRESSURE", .unit = UNIT_SHARE },
	{ .name = "memory_pressure", .heading = "MEMORY PRESSURE", .unit = UNIT_SHARE },
	{ .name = "profile", .audience = AUDIENCE_MACHINE },
	{ 0 },
};

int report_stolen(struct report *report, struct error *err)
{
	struct table *thieves, *threads, *memory, *counters;
	struct report_part parts[] = {
		{ "thieves", "stolen_thieves", column_styles, &thieves },
		{ "threads", "stolen_threads", column_styles, &threads },
		{ "memory", "stolen_memory", column_styles, &memory },
		{ "counters", "stolen_counters", column_styles, &counters },
		{ 0 },
	};
	int rc = derive_now(report->store, DERIVATIONS(&focus_derivation, &stolen_derivation), err);

	if (rc >= 0)
		rc = report_query_all(report, parts, NULL, err);
	if (rc == 0)
		rc = report_order(report, thieves, THIEVES_SHOWN, err);
	if (rc != 0 || !report_is_text(report))
		return rc != 0 ? rc : report_print(report, err);
	report_print_warnings(report);
	if (thieves->rows.count)
		output_text(&report->terminal, thieves);
	else
		layout_print_wrapped(&report->terminal, 0,
				     "No interrupt, reclaim or steal was seen. "
				     "--profile +irq,+memory records them all.");
	table_limit(threads, ROWS_SHOWN);
	table_limit(memory, ROWS_SHOWN);
	report_print_table(report, threads, "By thread");
	report_print_table(report, memory, "Memory");
	if (table_get(counters, 0, "steal").type != CELL_NULL)
		report_print_table(report, counters,
				   "The kernel's counters: the worst CPU's, and the machine's");
	stolen_print_hints(report);
	return 0;
}
