#include "cli/command.h"
#include "cli/gate_options.h"
#include "cli/reading.h"

static int run(const struct args *args, struct error *err)
{
	AUTO(gate_check) struct gate_check check = { 0 };
	int rc = gate_check_begin(&check, args, false, err);

	if (rc == 0 && !check.gates.count)
		return error_misuse(err, "there is nothing to check: give --fail-if");
	if (rc == 0)
		rc = gate_check_add(&check, SIDE_NEW, args_operand(args, 0, DEFAULT_RECORDING),
				    false, err);
	if (rc < 0)
		return rc;

	int status = gate_check_conclude(&check);

	rc = report_print(&check.report, err);
	return rc < 0 ? rc : status;
}

const struct command check_command = {
	.name = "check",
	.group = GROUP_DIAGNOSE,
	.summary = "fail a CI job on a figure of one run",
	.usage = "[FILE] --fail-if GATE... [OPTIONS]",
	.description = "A gate tests wall, cpu, queued, parallelism, delay_p50, delay_p90, "
		       "delay_p99, delay_p999, delay_max, call_max, stall_max, failed, processes "
		       "or switches, with <, "
		       "<=, > or >=. finding:KIND holds if \"percept why\" has such a finding, and "
		       "at_stake is what the findings cost, as a time or a percentage of the wall "
		       "time. The exit status is 3 if a gate holds, and 4 if part of the "
		       "recording is missing, so that it cannot be told.",
	.examples =
		"# the build must stay parallel, and whole\npercept check --fail-if "
		"'parallelism<1.5' --fail-if 'failed>0'\n# no convoy, and little to gain\npercept "
		"check --fail-if finding:lock_contention --fail-if 'at_stake>10%'",
	.options = { gate_options, READING_OPTIONS },
	.max_operands = 1,
	.run = run,
};
