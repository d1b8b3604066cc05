#include "analyzer/report/reports.h"
#include "cli/command.h"
#include "cli/reading.h"

static int run(const struct args *args, struct error *err)
{
	return reading_run(args, report_events, err);
}

const struct command events_command = {
	.name = "events",
	.group = GROUP_REPORT,
	.summary = "each change of state in a window",
	.usage = "[FILE] [OPTIONS]",
	.description = "Lists the changes in order, each with the count of running and of active "
		       "threads just after it. Without --limit, text has the first 100, and CSV "
		       "and JSON the first 100,000.",
	.examples =
		"# two milliseconds under the microscope\npercept events --from 1.250s --to 1.252s",
	.options = { READING_OPTIONS },
	.max_operands = 1,
	.run = run,
};
