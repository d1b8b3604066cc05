#include "analyzer/render/layout.h"
#include "analyzer/report/reports.h"

#define ROWS_SHOWN 20

static const struct column column_styles[] = {
	{ .name = "cgroup_id", .audience = AUDIENCE_MACHINE },
	{ .name = "culprit_id", .audience = AUDIENCE_MACHINE },
	{ .name = "cgroup", .shrinks = true },
	{ .name = "path", .audience = AUDIENCE_MACHINE },
	{ .name = "threads", .unit = UNIT_COUNT, .expendable = 3 },
	{ .name = "running_ns", .heading = "CPU" },
	{ .name = "cpus", .heading = "CPUS", .unit = UNIT_DECIMAL },
	{ .name = "quota_cpus", .heading = "QUOTA", .unit = UNIT_DECIMAL, .hide_if_empty = true },
	{ .name = "runnable_ns", .heading = "QUEUED" },
	{ .name = "held_by_quota_ns", .heading = "BY QUOTA" },
	{ .name = "contended_ns", .heading = "BY OTHERS" },
	{ .name = "throttled_ns", .hide_if_empty = true, .expendable = 1 },
	{ .name = "throttled_share",
	  .heading = "PERIODS",
	  .unit = UNIT_SHARE,
	  .hide_if_empty = true,
	  .expendable = 2 },
	{ .name = "culprit", .heading = "HELD UP BY", .null_text = "(unknown)", .shrinks = true },
	{ .name = "share", .unit = UNIT_SHARE },
	{ 0 },
};

int report_cgroups(struct report *report, struct error *err)
{
	struct table *cgroups, *delays;
	struct report_part parts[] = {
		{ "cgroups", "cgroups", column_styles, &cgroups },
		{ "delays", "cgroup_delays", column_styles, &delays },
		{ 0 },
	};
	int rc = report_query_all(report, parts, NULL, err);

	if (rc == 0)
		rc = report_order_each(report, (struct table *const[]){ delays, cgroups }, 2,
				       ROWS_SHOWN, err);
	if (rc < 0 || !report_is_text(report))
		return rc < 0 ? rc : report_print(report, err);
	report_print_warnings(report);
	if (!cgroups->rows.count) {
		layout_print_wrapped(&report->terminal, 0,
				     "No thread that ran is in a known cgroup. Cgroups are told by "
				     "percept's own recordings, where /sys/fs/cgroup is mounted.");
		return 0;
	}
	output_text(&report->terminal, cgroups);
	report_print_table(report, delays, "Who delays whom");
	fputc('\n', report->terminal.stream);
	layout_print_wrapped(
		&report->terminal, 0,
		"A row includes the cgroups below it. BY QUOTA and BY OTHERS are the parts of "
		"QUEUED "
		"under a spent quota, and behind another thread. THROTTLED is cpu.stat's time, and "
		"PERIODS the share in which the quota ran out. For one cgroup in any report, add "
		"--select 'cgroup:NAME'.");
	return 0;
}
