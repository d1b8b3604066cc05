#include "analyzer/report/reports.h"

#define THREADS_SHOWN 40

int report_threads(struct report *report, struct error *err)
{
	static const struct column column_styles[] = {
		{ .name = "pid", .expendable = 4 },
		{ .name = "thread", .shrinks = true },
		{ .name = "name", .audience = AUDIENCE_MACHINE },
		{ .name = "running_ns", .heading = "CPU" },
		{ .name = "runnable_ns", .heading = "QUEUED" },
		{ .name = "sleeping_ns", .heading = "ASLEEP" },
		{ .name = "unknown_ns", .expendable = 3 },
		{ .name = "voluntary", .heading = "VOL", .unit = UNIT_COUNT },
		{ .name = "involuntary", .heading = "INVOL", .unit = UNIT_COUNT, .expendable = 1 },
		{ .name = "migrations", .heading = "MIGR", .unit = UNIT_COUNT, .expendable = 2 },
		{ .name = "user_ns", .hide_if_empty = true, .expendable = 5 },
		{ .name = "system_ns", .heading = "SYS", .hide_if_empty = true, .expendable = 1 },
		{ .name = "irq_ns", .hide_if_empty = true, .expendable = 6 },
		{ .name = "steal_ns", .hide_if_empty = true, .expendable = 7 },
		{ .name = "own_ns", .audience = AUDIENCE_MACHINE },
		{ 0 },
	};
	struct table *threads;
	int rc = report_query(report, "threads", "schema/reports/threads.sql", NULL, column_styles,
			      &threads, err);

	if (rc == 0)
		rc = report_order(report, threads, THREADS_SHOWN, err);
	return rc < 0 ? rc : report_print(report, err);
}
