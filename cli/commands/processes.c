#include "analyzer/report/reports.h"
#include "cli/command.h"
#include "cli/reading.h"

static const struct option_spec options[] = {
	{ "expand", 0, NULL, "give each process a row of its own" },
	{ "failed", 0, NULL, "only those that were killed, or exited with another status than 0" },
	{ "by", 0, "process|program", "what a row is" },
	{ 0 },
};

static int run(const struct args *args, struct error *err)
{
	const char *by = args_value(args, "by");
	const struct processes_options wanted = { args_has(args, "expand"),
						  args_has(args, "failed"),
						  by && strcmp(by, "program") == 0 };

	if (by && !wanted.by_program && strcmp(by, "process") != 0)
		return error_misuse(err, "--by takes \"program\" or \"process\", not \"%s\"", by);

	AUTO(reading) struct reading reading = { 0 };
	int rc = reading_open(&reading, args, args_operand(args, 0, NULL), err);

	return rc < 0 ? rc : report_processes(&reading.report, &wanted, err);
}

const struct command processes_command = {
	.name = "processes",
	.group = GROUP_REPORT,
	.summary = "the process tree, with times and exit statuses",
	.usage = "[FILE] [OPTIONS]",
	.description = "SUBTREE is the CPU time of a process and its descendants. ALONE is its "
		       "time as the only process with a thread running or runnable. In text, like "
		       "siblings fold into one row; CSV and JSON have a row for each process.",
	.examples = "# what failed?\npercept processes --failed\n# what held up the "
		    "build?\npercept processes --sort alone --limit 5",
	.options = { options, READING_OPTIONS },
	.max_operands = 1,
	.run = run,
};
