#include "analyzer/report/reports.h"
#include "cli/command.h"
#include "cli/reading.h"

static int run(const struct args *args, struct error *err)
{
	return reading_run(args, report_summary, err);
}

const struct command report_command = {
	.name = "report",
	.group = GROUP_REPORT,
	.summary = "the one-screen summary",
	.usage = "[FILE] [OPTIONS]",
	.description =
		"Prints the top findings, the cores wanted and got over time, time by program, "
		"queue delay and failures.\n\n"
		"FILE is a recording, another tool's trace or a database; \"-\" is stdin, and "
		"the default is percept.dat. It is loaded once, and kept as FILE.db.",
	.examples = "# summarise the last run\npercept report\n"
		    "# the compilers in one second of a build\n"
		    "percept report build.dat --from 2s --to 3s --select cc1",
	.options = { READING_OPTIONS },
	.max_operands = 1,
	.run = run,
};
