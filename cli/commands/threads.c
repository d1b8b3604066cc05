#include "analyzer/report/reports.h"
#include "cli/command.h"
#include "cli/reading.h"

static int run(const struct args *args, struct error *err)
{
	return reading_run(args, report_threads, err);
}

const struct command threads_command = {
	.name = "threads",
	.group = GROUP_REPORT,
	.summary = "each thread's time by state, switches and migrations",
	.usage = "[FILE] [OPTIONS]",
	.description = "VOL and INVOL count the times that a thread blocked and was preempted, as "
		       "getrusage does. IO is time in D waits for storage. With user stacks, USER "
		       "and SYS split the CPU time by the samples.",
	.examples = "# who queued most?\npercept threads --sort queued",
	.options = { READING_OPTIONS },
	.max_operands = 1,
	.run = run,
};
