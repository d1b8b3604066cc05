#include "cli/command.h"

#include <string.h>

#include "cli/suggest.h"

/* What other tools call the same job. */
static const struct {
	const char *theirs, *ours;
} synonyms[] = {
	{ "record", "run" },   { "profile", "run" }, { "stat", "run" },
	{ "query", "sql" },    { "shell", "sql" },   { "summary", "report" },
	{ "compare", "diff" }, { "import", "load" }, { "convert", "export" },
};

const struct option_spec *command_option(const struct command *command, size_t index)
{
	for (size_t i = 0; i < ARGS_MAX_LISTS && command->options[i]; i++)
		for (const struct option_spec *spec = command->options[i]; spec->name; spec++)
			if (index-- == 0)
				return spec;
	return index == 0 ? &args_help_option : NULL;
}

const char *command_group_title(enum command_group group)
{
	static const char *const titles[] = {
		[GROUP_RECORD] = "Record",     [GROUP_REPORT] = "Report",
		[GROUP_DIAGNOSE] = "Diagnose", [GROUP_DATA] = "Query and export",
		[GROUP_HELP] = "Help",
	};

	return titles[group];
}

static const char *nearest_command(const char *name)
{
	struct suggestion suggestion = { .typed = slice_of(name) };

	for (size_t i = 0; i < LENGTH_OF(synonyms); i++)
		if (strcmp(synonyms[i].theirs, name) == 0)
			return synonyms[i].ours;
	EACH_COMMAND(c)
		suggestion_offer(&suggestion, c->name);
	return suggestion.best;
}

int command_find(const char *name, const struct command **out, struct error *err)
{
	EACH_COMMAND(command) {
		if (strcmp(command->name, name) == 0) {
			*out = command;
			return 0;
		}
	}

	const char *nearest = nearest_command(name);
	int rc =
		error_misuse(err, "unknown %s \"%s\"", name[0] == '-' ? "option" : "command", name);

	if (nearest)
		return error_remedy(err, rc, "Did you mean \"percept %s\"?", nearest);
	if (name[0] == '-')
		return error_remedy(err, rc,
				    "Options follow a command; \"percept help\" lists those.");
	if (strpbrk(name, "./"))
		return error_remedy(err, rc,
				    "Read a recording with \"percept report FILE\"; "
				    "profile a program with \"percept run -- CMD\".");
	return error_remedy(err, rc, "\"percept help\" lists the commands.");
}

int command_parse(const struct command *command, char **argv, struct args *args, struct error *err)
{
	int rc = args_parse(args, argv, command->options, command->tail, err);

	if (rc < 0 || args_has(args, "help"))
		return rc;
	if (args->operands.count > command->max_operands)
		return error_misuse(err, "unexpected argument \"%s\"",
				    args->operands.items[command->max_operands]);
	if (args->operands.count < command->min_operands)
		return error_misuse(err, "an argument is missing: percept %s %.*s", command->name,
				    (int)strcspn(command->usage, "\n"), command->usage);
	return 0;
}
