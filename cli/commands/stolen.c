#include "analyzer/report/stolen.h"
#include "cli/command.h"
#include "cli/reading.h"

static int run(const struct args *args, struct error *err)
{
	return reading_run(args, report_stolen, err);
}

const struct command stolen_command = {
	.name = "stolen",
	.group = GROUP_REPORT,
	.summary = "time lost to interrupts, the hypervisor and reclaim",
	.usage = "[FILE] [OPTIONS]",
	.description = "Names what took time while threads seemed to run, and gives each thread's "
		       "own time. The default profile has devices' interrupts, softirqs and steal. "
		       "--profile +irq adds the CPU's own interrupts, and +memory adds reclaim, "
		       "major faults, resident size and OOM kills.",
	.examples = "# which interrupts land on the service's threads?\n"
		    "percept stolen --select nginx",
	.options = { READING_OPTIONS },
	.max_operands = 1,
	.run = run,
};
