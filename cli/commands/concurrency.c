#include "analyzer/report/reports.h"
#include "cli/command.h"
#include "cli/reading.h"

static const struct option_spec options[] = {
	{ "with-io", 0, NULL,
	  "count threads in synchronous I/O as active, as the load average does" },
	{ 0 },
};

static int run(const struct args *args, struct error *err)
{
	AUTO(reading) struct reading reading = { 0 };
	int rc = reading_open(&reading, args, args_operand(args, 0, NULL), err);

	return rc < 0 ? rc : report_concurrency(&reading.report, args_has(args, "with-io"), err);
}

const struct command concurrency_command = {
	.name = "concurrency",
	.group = GROUP_REPORT,
	.summary = "how many threads ran and queued, over time",
	.usage = "[FILE] [OPTIONS]",
	.description =
		"Charts the threads that were running, runnable and in I/O, and the work outside "
		"the scope; then gives the share of wall time at each level. \"Active\" is running "
		"plus runnable. With --select, each process gets a bar.",
	.examples = "# how parallel was the build?\npercept concurrency\n# compare two "
		    "stages\npercept concurrency --select gzip --select sort",
	.options = { options, READING_OPTIONS },
	.max_operands = 1,
	.run = run,
};
