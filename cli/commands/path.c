#include "analyzer/report/diagnosis.h"
#include "cli/command.h"
#include "cli/reading.h"

static int run(const struct args *args, struct error *err)
{
	return reading_run(args, report_path, err);
}

const struct command path_command = {
	.name = "path",
	.group = GROUP_DIAGNOSE,
	.summary = "the chain of work that bounds the wall time",
	.usage = "[FILE] [OPTIONS]",
	.description =
		"Walks back from the command's end, or a selected process's, through wake-ups, "
		"forks and exits. Waits for a timer, the disk and the network stay on the path. A "
		"process beyond the scope is followed only for as long as it was waited for.",
	.examples = "# what should be made faster?\npercept path\n# what made the link "
		    "late?\npercept path --select ld",
	.options = { READING_OPTIONS },
	.max_operands = 1,
	.run = run,
};
