#include "cli/command.h"
#include "cli/gate_options.h"
#include "cli/reading.h"

static int run(const struct args *args, struct error *err)
{
	AUTO(judging) struct judging judging = { 0 };
	int rc = judging_begin(&judging, args, false, err);

	if (rc == 0 && !judging.gates.count)
		return error_misuse(err, "there is nothing to check: give --fail-if");
	if (rc == 0)
		rc = judging_add(&judging, SIDE_NEW, args_operand(args, 0, DEFAULT_RECORDING),
				 false, err);
	if (rc < 0)
		return rc;

	int status = judging_conclude(&judging);

	rc = report_print(&judging.report, err);
	return rc < 0 ? rc : status;
}

const struct command check_command = {
	.name = "check",
	.group = GROUP_DIAGNOSE,
	.rank = 4,
	.summary = "fail a CI job on a figure of one run",
	.usage = "[FILE] --fail-if GATE... [OPTIONS]",
	.description = "A gate tests wall, cpu, queued, parallelism, delay_p50, delay_p90, "
		       "delay_p99, delay_p999, delay_max, failed, processes or switches, with <, "
		       "<=, > or >=. The exit status is 3 if a gate holds, and 4 if part of the "
		       "recording is missing, so that it cannot be told.",
	.examples = "# the build must stay parallel, and whole\npercept check --fail-if "
		    "'parallelism<1.5' --fail-if 'failed>0'",
	.options = { gate_options, READING_OPTIONS },
	.max_operands = 1,
	.run = run,
};
