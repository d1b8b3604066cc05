#include "analyzer/report/service.h"

#include "analyzer/render/layout.h"

#define POOLS_SHOWN 8
#define STALLS_SHOWN 3
/* Less obstruction than this share of a pool's CPU time is not worth a word. */
#define LEAST_OBSTRUCTION 0.01

int service_query(struct report *report, struct service_tables *tables, struct error *err)
{
	static const struct column pools[] = {
		{ .name = "name", .heading = "POOL", .shrinks = true },
		{ .name = "pid", .expendable = 2 },
		{ .name = "threads", .heading = "N" },
		{ .name = "running_ns", .heading = "CPU" },
		{ .name = "runnable_ns", .heading = "QUEUED" },
		{ .name = "idle_ns", .audience = AUDIENCE_MACHINE },
		{ .name = "unknown_ns", .audience = AUDIENCE_MACHINE },
		{ .name = "headroom", .unit = UNIT_SHARE, .null_text = "unknown" },
		{ .name = "obstruction", .heading = "MOST BY", .null_text = "" },
		{ .name = "delay_p99_ns", .heading = "DELAY P99", .expendable = 1 },
		{ .name = "delay_max_ns", .audience = AUDIENCE_MACHINE },
		{ .name = "entry", .heading = "BEGUN IN", .null_text = "", .shrinks = true },
		{ .name = "tid", .heading = "BUSIEST", .expendable = 3 },
		{ 0 },
	};
	static const struct column stalls[] = {
		{ .name = "time_ns", .heading = "AT" },
		{ .name = "dur", .heading = "FOR" },
		{ .name = "culprit", .heading = "THREAD", .shrinks = true },
		{ .name = "stack_id", .audience = AUDIENCE_MACHINE },
		{ .name = "function", .null_text = "", .shrinks = true },
		{ 0 },
	};
	struct report_part parts[] = { { "pools", "pools", pools, &tables->pools },
				       { "stalls", "stalls", stalls, &tables->stalls },
				       { 0 } };

	return report_query_all(report, parts, NULL, err);
}

void service_print(const struct report *report, const struct service_tables *tables)
{
	bool has_entries = false, has_doubt = false;

	table_limit(tables->pools, POOLS_SHOWN);
	for (size_t row = 0; row < tables->pools->rows.count; row++) {
		has_entries |= *table_text(tables->pools, row, "entry") != '\0';
		has_doubt |= table_get(tables->pools, row, "headroom").type == CELL_NULL;
		if (table_real(tables->pools, row, "obstructed_ns") <
		    LEAST_OBSTRUCTION * table_real(tables->pools, row, "running_ns"))
			table_set(tables->pools, row, "obstruction", cell_null());
	}
	if (!has_entries)
		table_column(tables->pools, "entry")->audience = AUDIENCE_MACHINE;
	report_print_table(report, tables->pools, NULL);
	if (has_doubt)
		layout_print_wrapped(&report->terminal, 0,
				     "An unknown headroom is in waits that may be for work or "
				     "within requests: percept waits shows what ended them.");
	table_limit(tables->stalls, STALLS_SHOWN);
	report_print_table(report, tables->stalls, "The longest stalls");
}
