/* The script works from $fpath, as _percept, or sourced after compinit. */
#include "cli/completion/completion.h"

#include <stdio.h>

#define SPECIAL_IN_QUOTES "\\\"$`"

/* The shell leaves a backslash before these for _arguments to read. */
#define SPECIAL_IN_SPECS SPECIAL_IN_QUOTES "[]:"

static void print_option(const struct option_spec *option)
{
	AUTO(candidates) struct candidates value = candidates_for_value(option);

	printf(" \\\n\t\t\t");
	if (option->letter)
		printf("'*'{-%c%s,--%s%s}\"[", option->letter, option->value ? "+" : "",
		       option->name, option->value ? "=" : "");
	else
		printf("\"*--%s%s[", option->name, option->value ? "=" : "");
	completion_print_escaped(option->help, SPECIAL_IN_SPECS);
	putchar(']');
	if (option->value) {
		putchar(':');
		completion_print_escaped(option->value, SPECIAL_IN_SPECS);
		if (value.words.size)
			printf(":(%s)", buffer_text(&value.words));
		else
			printf(":%s", value.files ? "_files" : " ");
	}
	putchar('"');
}

static void print_case(const struct command *command)
{
	AUTO(candidates) struct candidates operands = candidates_for_operands(command);
	const struct option_spec *option;

	printf("\t%s)\n", command->name);
	if (command->tail != TAIL_NONE)
		puts("\t\tif (( dashes < CURRENT )); then\n"
		     "\t\t\tshift dashes words; (( CURRENT -= dashes )); _normal; return\n"
		     "\t\tfi");
	printf("\t\t_arguments -S%s", command->tail == TAIL_FIRST_OPERAND ? " -A '-*'" : "");
	for (size_t i = 0; (option = command_option(command, i)); i++)
		print_option(option);
	if (command->tail == TAIL_FIRST_OPERAND)
		printf(" \\\n\t\t\t'*:::command:_normal'");
	else if (operands.words.size)
		printf(" \\\n\t\t\t'1:argument:(%s)'", buffer_text(&operands.words));
	if (operands.files)
		printf(" \\\n\t\t\t'*:file:_files'");
	puts("\n\t\t;;");
}

void completion_print_zsh(void)
{
	puts("#compdef percept\n# Written by \"percept completion zsh\".\n"
	     "_percept() {\n\tlocal -a names=(");
	EACH_COMMAND(c) {
		printf("\t\t\"%s:", c->name);
		completion_print_escaped(c->summary, SPECIAL_IN_QUOTES);
		puts("\"");
	}
	puts("\t)\n"
	     "\tif (( CURRENT == 2 )); then\n"
	     "\t\t_describe command names || compadd -- --help --version\n"
	     "\t\treturn\n"
	     "\tfi\n"
	     "\tshift words; (( CURRENT-- ))\n"
	     "\tlocal dashes=${words[(i)--]}\n"
	     "\tcase $words[1] in");
	EACH_COMMAND(c)
		print_case(c);
	puts("\tesac\n}\n\n"
	     "if [[ $funcstack[1] == _percept ]]; then _percept \"$@\"; else compdef _percept "
	     "percept; fi");
}
