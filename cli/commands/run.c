#include "cli/command.h"
#include "cli/recording.h"
#include "cli/supervise.h"
#include "cli/triggers/triggers.h"

static const struct option_spec options[] = {
	{ "output", 'o', "FILE",
	  "the recording (default: " DEFAULT_RECORDING "); \"-\" is stdout" },
	{ 0 },
};

static int run(const struct args *args, struct error *err)
{
	const char *path = args_value(args, "output");

	if (args_has(args, "pid") || args_has(args, "cgroup")) {
		error_describe(err, true, "the scope of run is its command");
		return error_remedy(err, -EINVAL,
				    "To record a process or a cgroup, use percept start.");
	}
	if (!args->tail || !args->tail[0]) {
		error_describe(err, true, "there is no command to run");
		return error_remedy(err, -EINVAL, "For example: percept run -- make -j4");
	}
	return supervise_command(args, path ? path : DEFAULT_RECORDING, err);
}

const struct command run_command = {
	.name = "run",
	.group = GROUP_RECORD,
	.summary = "record a command to its end, and print the summary",
	.usage = "[-o FILE] [OPTIONS] -- COMMAND...",
	.description =
		"Records the whole machine while COMMAND runs, and reports on COMMAND and its "
		"descendants. The summary goes to stderr. COMMAND keeps its stdin, terminal, "
		"signals and priority; under sudo it runs as the invoking user. An earlier FILE is "
		"kept as FILE.old. If a limit such as --duration ends the recording, the summary "
		"comes at once, and COMMAND goes on.\n\n"
		"Where tracefs is closed but perf events are not, it records COMMAND's own threads "
		"and their stacks. There are then no wakers, and so no findings.\n\n"
		"The exit status is COMMAND's, or 128+N if signal N killed it; 125 if percept "
		"failed, 126 if COMMAND cannot be run, and 127 if it was not found.",
	.examples = "# why is this build not using my cores?\npercept run -- make -j8\n"
		    "# with the place where each thread blocks\n"
		    "percept run -o app.dat --profile io,stacks -- ./app\n"
		    "# with each call of a function\n"
		    "percept run --func ./app:handle --sig '(int,str):long' -- ./app",
	.options = { options, session_options, capture_options, file_options, trigger_options,
		     function_options },
	.tail = TAIL_FIRST_OPERAND,
	.run = run,
};
