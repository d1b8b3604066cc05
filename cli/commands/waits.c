#include "analyzer/report/reports.h"
#include "cli/command.h"
#include "cli/reading.h"

static int run(const struct args *args, struct error *err)
{
	return reading_run(args, report_waits, err);
}

const struct command waits_command = {
	.name = "waits",
	.group = GROUP_REPORT,
	.summary = "what threads blocked on, and who holds up whom",
	.usage = "[FILE] [OPTIONS]",
	.description = "Splits blocked time by what ended it: another task, a timer, the disk or "
		       "the network. Where there are many wakers, it sums them by program. With "
		       "user stacks (--profile code) it also splits it by the "
		       "lock, file, pipe or socket, and by stack. --profile io,stacks tells the "
		       "place of each wait in the kernel.",
	.examples = "# what is the server waiting for?\npercept waits --select server",
	.options = { READING_OPTIONS },
	.max_operands = 1,
	.run = run,
};
