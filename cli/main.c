#include <stdio.h>

#include "analyzer/render/terminal.h"
#include "cli/command.h"
#include "cli/message.h"

static int dispatch(char **argv, struct error *err)
{
	AUTO(args) struct args args = { 0 };
	const struct command *command = argv[0] ? command_find(argv[0]) : NULL;

	if (!command)
		return error_misuse(err, "unknown command");
	int rc = args_parse(&args, argv, command->options, command->tail, err);

	if (rc < 0)
		return rc;
	if (args.operands.count < command->min_operands ||
	    args.operands.count > command->max_operands)
		return error_misuse(err, "usage: percept %s %s", command->name, command->usage);
	return command->run(&args, err);
}

int main(UNUSED int argc, char **argv)
{
	struct error err = { 0 };

	terminal_use_locale();
	int rc = dispatch(argv + 1, &err);

	if (rc >= 0)
		return rc;
	message_error(&err);
	return err.misuse ? STATUS_MISUSE : STATUS_FAILURE;
}
