#include "analyzer/report/reports.h"
#include "common/base/units.h"

#define EVENTS_SHOWN 100
/* Without --limit, for CSV and JSON. */
#define EVENTS_EXPORTED 100000

int report_events(struct report *report, struct error *err)
{
	static const struct column column_styles[] = {
		{ .name = "time_ns", .unit = UNIT_TIME },
		{ .name = "thread", .shrinks = true },
		{ .name = "from_state", .heading = "FROM", .null_text = "(new)" },
		{ .name = "state", .heading = "TO" },
		{ .name = "wake_source", .heading = "WOKEN BY", .null_text = "" },
		{ .name = "waker",
		  .shrinks = true,
		  .null_text = "",
		  .hide_if_empty = true,
		  .expendable = 1 },
		{ .name = "running", .expendable = 2 },
		{ 0 },
	};
	bool has_limit = report->limit != REPORT_NO_LIMIT;
	int64_t most = has_limit && !report->sort			? report->limit
		       : report->format == FORMAT_TEXT && !report->sort ? EVENTS_SHOWN
		       : has_limit && !report->limit			? 0
									: EVENTS_EXPORTED;
	const struct parameter parameters[] = { { ":limit", most ? most + 1 : -1, NULL }, { 0 } };
	struct table *events;
	int rc = report_query(report, "events", "schema/reports/events.sql", parameters,
			      column_styles, &events, err);

	if (rc < 0)
		return rc;
	if (most && events->rows.count > (size_t)most) {
		table_limit(events, most);
		events->omitted = 0;
		if (!has_limit || report->sort)
			report_warn(report,
				    "These are the first %s changes. Choose a window with --from "
				    "and --to, or "
				    "give --limit 0 for all.",
				    units_count(most).text);
	}
	rc = report_order(report, events, EVENTS_SHOWN, err);
	return rc < 0 ? rc : report_print(report, err);
}
