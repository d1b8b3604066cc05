#include "analyzer/report/reports.h"
#include "cli/command.h"
#include "cli/reading.h"

static int run(const struct args *args, struct error *err)
{
	return reading_run(args, report_allocs, err);
}

const struct command allocs_command = {
	.name = "allocs",
	.group = GROUP_REPORT,
	.summary = "live bytes over time, their peak, and what was never freed",
	.usage = "[FILE] [OPTIONS]",
	.description =
		"Reports on the blocks recorded with --alloc, by the function that asked for them. "
		"A window or a selection counts the blocks that were allocated in it, whenever "
		"they were freed. What the recording cannot tell is given as a bound, or as "
		"unknown.",
	.examples = "# who leaks?\npercept run --alloc ./app -- ./app\npercept allocs\n"
		    "# who holds the most at the peak?\npercept allocs --sort at_peak_bytes\n"
		    "# live bytes over time\npercept allocs --table live --format csv",
	.options = { READING_OPTIONS },
	.max_operands = 1,
	.run = run,
};
