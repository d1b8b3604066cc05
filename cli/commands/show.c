#include "analyzer/report/reports.h"
#include "cli/command.h"
#include "cli/reading.h"

static int run(const struct args *args, struct error *err)
{
	size_t last = args->operands.count - 1;
	AUTO(reading) struct reading reading = { 0 };
	int rc = reading_open(&reading, args, last ? args_operand(args, 0, NULL) : NULL, err);

	return rc < 0 ? rc : report_show(&reading.report, args_operand(args, last, ""), err);
}

const struct command show_command = {
	.name = "show",
	.group = GROUP_REPORT,
	.summary = "all about one process or thread",
	.usage = "[FILE] WHO [OPTIONS]",
	.description = "WHO is a pid, a tid, or a glob on a name or a command line. Of several "
		       "processes, the one that ran most is shown.",
	.examples = "# by pid\npercept show build.dat 4242\n# by command line\npercept show "
		    "'cc1*big.c*'",
	.options = { READING_OPTIONS },
	.min_operands = 1,
	.max_operands = 2,
	.run = run,
};
