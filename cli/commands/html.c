#include "cli/command.h"
#include "cli/overwrite.h"
#include "cli/page.h"
#include "cli/reading.h"

static const struct option_spec options[] = {
	{ "output", 'o', "FILE", "the page (default: percept.html)" },
	{ "baseline", 0, "FILE", "compare with this earlier recording" },
	{ "name-outsiders", 0, NULL, "show the names of processes beyond the scope" },
	{ "no-argv", 0, NULL,
	  "leave out the arguments of commands and calls, paths and addresses" },
	{ 0 },
};

static int run(const struct args *args, struct error *err)
{
	const char *path = args_operand(args, 0, DEFAULT_RECORDING),
		   *given = args_value(args, "output");
	const char *output = given ? given : "percept.html";
	AUTO(store) struct store *store = NULL, *baseline = NULL;
	int rc = overwrite_check_trace(path, output, err);

	if (rc == 0)
		rc = overwrite_check_trace(args_value(args, "baseline"), output, err);
	if (rc == 0)
		rc = reading_open_store(args, path, true, &store, err);
	if (rc == 0 && args_has(args, "baseline"))
		rc = reading_open_store(args, args_value(args, "baseline"), false, &baseline, err);
	return rc < 0 ? rc
		      : page_write(store,
				   &(struct html_options){ args_has(args, "name-outsiders"),
							   args_has(args, "no-argv"), baseline },
				   output, err);
}

const struct command html_command = {
	.name = "html",
	.group = GROUP_REPORT,
	.summary = "write one offline page to explore, or to send on",
	.usage = "[FILE] [-o PAGE] [OPTIONS]",
	.description = "The page needs no server and makes no request. Processes beyond the scope "
		       "are anonymous in it, unless --name-outsiders is given. A whole machine's "
		       "page names every process, unless --select is given. A large recording is "
		       "summarised; --from and --to give the detail.",
	.examples = "# to attach to a bug report\npercept html build.dat -o build.html "
		    "--no-argv\n# with a comparison\npercept html after.dat --baseline before.dat",
	.options = { options, focus_options },
	.max_operands = 1,
	.run = run,
};
