#include "analyzer/report/diagnosis.h"
#include "cli/command.h"
#include "cli/reading.h"

static int run(const struct args *args, struct error *err)
{
	return reading_run(args, report_why, err);
}

const struct command why_command = {
	.name = "why",
	.group = GROUP_DIAGNOSE,
	.summary = "say what held the program up, and where the cores went",
	.usage = "[FILE] [OPTIONS]",
	.description =
		"Lists findings, the most wall time to gain first, each with its times, a "
		"suggestion and the command that shows its evidence. Then charts the phases, and "
		"splits usable CPUs x wall time into buckets that sum to the whole. With no "
		"findings, it says whether the program is healthy or the recording cannot tell. A "
		"service or a whole machine is judged by its pools of like threads.",
	.examples = "# after percept run\npercept why\n# for one service of a whole-machine "
		    "recording\npercept why box.dat --select nginx",
	.options = { READING_OPTIONS },
	.max_operands = 1,
	.run = run,
};
