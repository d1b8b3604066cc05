#include "analyzer/report/reports.h"
#include "cli/command.h"
#include "cli/reading.h"

static int run(const struct args *args, struct error *err)
{
	return reading_run(args, report_cgroups, err);
}

const struct command cgroups_command = {
	.name = "cgroups",
	.group = GROUP_REPORT,
	.summary = "containers and services: CPU, quotas, and who delays whom",
	.usage = "[FILE] [OPTIONS]",
	.description =
		"Gives each cgroup's CPU time, its quota and its time in the queues, and splits "
		"that between a spent quota and the threads of each other cgroup.",
	.examples = "# which container is held back, and by what?\npercept cgroups --all\n"
		    "# the diagnosis of one of them\npercept why --select 'cgroup:docker 3f4e*'",
	.options = { READING_OPTIONS },
	.max_operands = 1,
	.run = run,
};
