#include <stdio.h>

#include "cli/command.h"

/* Each line of `text` as roff. An empty line begins a paragraph. */
static void print_text(const char *prefix, const char *text)
{
	for (const char *at = text; *at; at += *at == '\n') {
		const char *end = strchrnul(at, '\n');

		fputs(at == end ? ".PP" : *prefix ? prefix : "\\&", stdout);
		for (; at < end; at++)
			printf(*at == '\\'   ? "\\e"
			       : *at == '-'  ? "\\-"
			       : *at == '\'' ? "\\(aq"
					     : "%c",
			       *at);
		putchar('\n');
	}
}

static void print_command(const struct command *command)
{
	AUTO(mem) char *call = mem_printf(".br\n\\fBpercept %s\\fR ", command->name);
	const struct option_spec *option;

	printf(".SS %s\n", command->name);
	print_text(call, *command->usage ? command->usage : " ");
	puts(".PP");
	print_text("", command->description);
	for (size_t i = 0; (option = command_option(command, i)) != &args_help_option; i++) {
		AUTO(mem)
		char *name =
			mem_printf("--%s %s", option->name, option->value ? option->value : "");

		puts(".TP");
		if (option->letter)
			printf("\\fB\\-%c\\fR, ", option->letter);
		print_text("\\fB", name);
		print_text("\\fR", option->help);
	}
	puts(".PP\n.EX");
	print_text("", command->examples);
	puts(".EE");
}

static int run(const struct args *args UNUSED, struct error *err UNUSED)
{
	const char *title = NULL;

	puts(".TH PERCEPT 1 \"\" \"percept " PERCEPT_VERSION "\"\n.nh\n.ad l\n"
	     ".SH NAME\npercept \\- find out why a program is not using its cores\n"
	     ".SH SYNOPSIS\n.B percept\nCOMMAND [ARGUMENTS]\n"
	     ".SH DESCRIPTION\npercept records what the Linux scheduler did, and says what held a "
	     "program up.\n"
	     "Recording needs root, or access to tracefs. Reports need no privilege, and take a "
	     "recording,\n"
	     "another tool's trace or a database as FILE; the default is " DEFAULT_RECORDING ".");
	EACH_COMMAND(command) {
		if (title != command_group_title(command->group))
			printf(".SH \"%s\"\n", title = command_group_title(command->group));
		print_command(command);
	}
	puts(".SH \"EXIT STATUS\"\n0 for success, 1 for a failure, 2 for misuse, 3 if a gate "
	     "failed, and 4 if one was inconclusive.\n"
	     "\\fBrun\\fR exits as its command did.\n"
	     ".SH ENVIRONMENT\n.TP\n.B NO_COLOR\nTurns colour off.\n.TP\n.B COLUMNS\nThe width of "
	     "reports.\n"
	     ".TP\n.B PERCEPT_THREADS\nHow many threads read a recording; by default, one for each "
	     "CPU.\n"
	     ".TP\n.B TMPDIR\nWhere temporary files go.\n.TP\n.B TRACEPARENT\nThe parent of "
	     "exported OTLP spans.\n"
	     ".TP\n.BR OTEL_SERVICE_NAME \", \" OTEL_RESOURCE_ATTRIBUTES\nTheir resource.\n"
	     ".TP\n.B OTEL_EXPORTER_OTLP_*\nWhere and how they are posted.\n"
	     ".SH \"SEE ALSO\"\n.BR perf\\-sched (1),\n.BR trace\\-cmd (1),\n.BR sqlite3 (1)");
	return 0;
}

const struct command manual_command = {
	.name = "manual",
	.group = GROUP_HELP,
	.summary = "print the manual page",
	.usage = "",
	.description = "Prints the manual page as roff. \"make install\" installs it.",
	.examples = "# read it without installing it\npercept manual | man -l -",
	.run = run,
};
