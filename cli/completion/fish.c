#include "cli/completion/completion.h"

#include <stdio.h>

static const char preamble[] =
	"# Written by \"percept completion fish\".\n"
	"function __percept_in -a name\n"
	"\tset -l words (commandline -opc)\n"
	"\ttest \"$words[2]\" = \"$name\"; and not contains -- -- $words\n"
	"end\n"
	"function __percept_at -a position\n"
	"\ttest (count (commandline -opc)) = $position\n"
	"end\n"
	"function __percept_tail\n"
	"\tset -l words (commandline -opc)\n"
	"\tset -l dashes (contains -i -- -- $words); or return\n"
	"\tset -e words[1..$dashes]\n"
	"\tset -l current (commandline -ct)\n"
	"\tcomplete -C (string join ' ' -- (string escape -- $words) \"$current\")\n"
	"end\n"
	"complete -c percept -f -a '(__percept_tail)'\n"
	"complete -c percept -n '__percept_at 1' -l help -d 'list the commands'\n"
	"complete -c percept -n '__percept_at 1' -l version -d 'print the version'\n";

static void print_description(const char *text)
{
	printf(" -d '");
	completion_print_escaped(text, "\\'");
	puts("'");
}

static void print_option(const struct command *command, const struct option_spec *option)
{
	AUTO(candidates) struct candidates value = candidates_for_value(option);

	printf("complete -c percept -n '__percept_in %s' -l %s", command->name, option->name);
	if (option->letter)
		printf(" -s %c", option->letter);
	if (option->value)
		printf(value.files ? " -rF" : " -x");
	if (value.words.size)
		printf(" -a '%s'", buffer_text(&value.words));
	print_description(option->help);
}

static void print_command(const struct command *command)
{
	AUTO(candidates) struct candidates operands = candidates_for_operands(command);
	const struct option_spec *option;

	printf("\ncomplete -c percept -n '__percept_at 1' -a %s", command->name);
	print_description(command->summary);
	if (operands.words.size)
		printf("complete -c percept -n '__percept_in %s; and __percept_at 2' -a '%s'\n",
		       command->name, buffer_text(&operands.words));
	if (operands.files)
		printf("complete -c percept -n '__percept_in %s' -F\n", command->name);
	for (size_t i = 0; (option = command_option(command, i)); i++)
		print_option(command, option);
}

void completion_print_fish(void)
{
	fputs(preamble, stdout);
	EACH_COMMAND(c)
		print_command(c);
}
