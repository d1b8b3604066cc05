/*
 * A command is a file in cli/commands/. command_table.c lists them, and that list drives dispatch,
 * help, completion and the manual page.
 */
#pragma once

#include "cli/args.h"

#define DEFAULT_RECORDING "percept.dat"

enum exit_status {
	STATUS_OK = 0,
	STATUS_FAILURE = 1,
	STATUS_MISUSE = 2,
	STATUS_GATE_FAILED = 3,
	STATUS_GATE_INCONCLUSIVE = 4,
	STATUS_RUN_FAILED = 125, /* percept failed, not the command */
	STATUS_CANNOT_EXECUTE = 126,
	STATUS_NOT_FOUND = 127,
};

enum command_group {
	GROUP_RECORD,
	GROUP_REPORT,
	GROUP_DIAGNOSE,
	GROUP_DATA,
	GROUP_HELP,
};

struct command {
	const char *name;
	enum command_group group;
	const char *summary;	 /* one line, lower case, no full stop */
	const char *usage;	 /* a line for each form, without "percept NAME " */
	const char *description; /* paragraphs, split by an empty line; wrapped when shown */
	const char *examples;	 /* lines of "percept ...", each after a "# what it does" line */
	const struct option_spec *options[ARGS_MAX_LISTS];
	size_t min_operands, max_operands;
	enum args_tail tail;
	/* Returns an exit status, or a negative errno with `err` set, for main() to print. */
	int (*run)(const struct args *args, struct error *err);
};

/* In the order of help, ended by NULL. */
extern const struct command *const command_table[];

/* Declares `name`, a pointer to each command in turn. */
#define EACH_COMMAND(name) /* NOLINTNEXTLINE(bugprone-macro-parentheses) */                        \
	for (const struct command *const *name##_at = command_table, *name; ((name) = *name##_at); \
	     name##_at++)

/* The command's option at `index`, with --help last; NULL beyond it. */
const struct option_spec *command_option(const struct command *command, size_t index);
const char *command_group_title(enum command_group group);

/* Fails as a misuse, with a suggestion, if there is none of that name. */
int command_find(const char *name, const struct command **out, struct error *err);
/* Parses `argv`, which starts at the command's name, and checks the number of operands. */
int command_parse(const struct command *command, char **argv, struct args *args, struct error *err);
