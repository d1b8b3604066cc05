#include "analyzer/report/code.h"

#include "cli/command.h"
#include "cli/reading.h"

static const struct option_spec options[] = {
	{ "by", 0, CODE_WEIGHTS, "the time that ranks (default: critical; running for a service)" },
	{ "total", 0, NULL, "count all that a function calls, and not only its own time" },
	{ "func", 0, "NAME", "one function's callers, callees, lines and waits; a name or a glob" },
	{ 0 },
};

static int run(const struct args *args, struct error *err)
{
	struct code_options wanted = { .total = args_has(args, "total"),
				       .function = args_value(args, "func") };
	AUTO(reading) struct reading reading = { 0 };
	int rc = code_weight_parse("by", args_value(args, "by"), &wanted.by, err);

	if (rc == 0 && wanted.function && !*wanted.function)
		return error_misuse(err, "--func needs a function's name");
	if (rc == 0)
		rc = reading_open(&reading, args, args_operand(args, 0, NULL), err);
	return rc < 0 ? rc : report_code(&reading.report, &wanted, err);
}

const struct command code_command = {
	.name = "code",
	.group = GROUP_DIAGNOSE,
	.summary = "functions by their time on the critical path, running and blocked",
	.usage = "[FILE] [OPTIONS]",
	.description = "Needs user stacks, which \"percept run\" takes by default. CRITICAL is a "
		       "function's running "
		       "and blocked "
		       "time on the critical path, which is all that can shorten the run. Blocked "
		       "time goes "
		       "to the innermost function outside the C library and the language's "
		       "runtime. TOTAL is "
		       "the time that ranks, with all that the function calls.",
	.examples = "# which functions does the wall time wait for?\npercept code\n"
		    "# as a CPU profiler would rank them\npercept code --by running\n"
		    "# who calls it, and which lines are slow?\npercept code --func cache_insert",
	.options = { options, READING_OPTIONS },
	.max_operands = 1,
	.run = run,
};
