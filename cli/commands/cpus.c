#include "analyzer/report/reports.h"
#include "cli/command.h"
#include "cli/reading.h"

static int run(const struct args *args, struct error *err)
{
	return reading_run(args, report_cpus, err);
}

const struct command cpus_command = {
	.name = "cpus",
	.group = GROUP_REPORT,
	.summary = "what each CPU did",
	.usage = "[FILE] [OPTIONS]",
	.description = "Charts each CPU's load, and gives its busy, idle and unknown time, how "
		       "long it was idle while a thread queued elsewhere, its queue's length, and "
		       "how far its load is from the mean.",
	.examples = "# is the load balanced?\npercept cpus",
	.options = { READING_OPTIONS },
	.max_operands = 1,
	.run = run,
};
