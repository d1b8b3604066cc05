/* The script works with the bash-completion package or without it. */
#include "cli/completion/completion.h"

#include <stdio.h>

/* bash hands over "--format=csv" as three words. */
static const char driver[] =
	"_percept() {\n"
	"\tlocal cur=${COMP_WORDS[COMP_CWORD]} options words files tail i word option\n"
	"\tlocal operands=0 dashes\n"
	"\tlocal -A values=()\n"
	"\tCOMPREPLY=()\n"
	"\tif ((COMP_CWORD == 1)); then _percept_about ''; else _percept_about "
	"\"${COMP_WORDS[1]}\"; fi\n"
	"\tfor ((i = 2; i <= COMP_CWORD; i++)); do\n"
	"\t\tword=${COMP_WORDS[i]}\n"
	"\t\tif [[ $option ]]; then\n"
	"\t\t\t[[ $word == = ]] || ((i == COMP_CWORD)) || option=\n"
	"\t\telif [[ $tail && $dashes || $tail == operand && $word != -* ]]; then\n"
	"\t\t\tif declare -F _command_offset >/dev/null; then _command_offset \"$i\"\n"
	"\t\t\telif ((i == COMP_CWORD)); then mapfile -t COMPREPLY < <(compgen -c -- \"$cur\")\n"
	"\t\t\telse compopt -o default 2>/dev/null; fi\n"
	"\t\t\treturn\n"
	"\t\telif ((i == COMP_CWORD)); then break\n"
	"\t\telif [[ $word == -- ]]; then dashes=1\n"
	"\t\telif [[ $word != -* ]]; then operands=1\n"
	"\t\telif [[ ${values[$word]+set} ]]; then option=$word\n"
	"\t\tfi\n"
	"\tdone\n"
	"\tif [[ $option ]]; then\n"
	"\t\twords=${values[$option]#/} files=${values[$option]%%[!/]*} cur=${cur#=}\n"
	"\telif [[ $cur == -* && ! $dashes ]]; then words=$options files=\n"
	"\telif ((operands)); then words=\n"
	"\tfi\n"
	"\tmapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$cur\")\n"
	"\t[[ ! $files ]] || compopt -o default 2>/dev/null\n"
	"\treturn 0\n"
	"}\n"
	"complete -F _percept percept\n";

static void print_values(const struct option_spec *option)
{
	AUTO(candidates) struct candidates value = candidates_for_value(option);
	const char *files = value.files ? "/" : "";

	printf("\t\tvalues['--%s']='%s%s'\n", option->name, files, buffer_text(&value.words));
	if (option->letter)
		printf("\t\tvalues['-%c']='%s%s'\n", option->letter, files,
		       buffer_text(&value.words));
}

static void print_case(const struct command *command)
{
	static const char *const tails[] = {
		[TAIL_NONE] = "", [TAIL_AFTER_DASHES] = "dashes", [TAIL_FIRST_OPERAND] = "operand"
	};
	AUTO(candidates) struct candidates operands = candidates_for_operands(command);
	const struct option_spec *option;

	printf("\t%s)\n\t\twords='%s' files='%s' tail='%s'\n\t\toptions='", command->name,
	       buffer_text(&operands.words), operands.files ? "/" : "", tails[command->tail]);
	for (size_t i = 0; (option = command_option(command, i)); i++)
		printf("%s--%s", i ? " " : "", option->name);
	puts("'");
	for (size_t i = 0; (option = command_option(command, i)); i++)
		if (option->value)
			print_values(option);
	puts("\t\t;;");
}

void completion_print_bash(void)
{
	puts("# Written by \"percept completion bash\". A \"/\" stands for any file.\n"
	     "_percept_about() {\n\tcase $1 in");
	printf("\t'')\n\t\toptions='--help --version' words='");
	EACH_COMMAND(c)
		printf("%s%s", c->name, c_at[1] ? " " : "'\n\t\t;;\n");
	EACH_COMMAND(c)
		print_case(c);
	printf("\tesac\n}\n\n%s", driver);
}
