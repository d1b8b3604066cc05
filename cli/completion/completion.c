#include "cli/completion/completion.h"

#include <stdio.h>

static const struct {
	const char *name;
	void (*print)(void);
} shells[] = {
	{ "bash", completion_print_bash },
	{ "zsh", completion_print_zsh },
	{ "fish", completion_print_fish },
};

void completion_print_escaped(const char *text, const char *special)
{
	for (; *text; text++)
		printf("%s%c", strchr(special, *text) ? "\\" : "", *text);
}

static int run_completion(const struct args *args, struct error *err)
{
	const char *name = args_operand(args, 0, "");

	for (size_t i = 0; i < LENGTH_OF(shells); i++) {
		if (strcmp(shells[i].name, name) == 0) {
			shells[i].print();
			return 0;
		}
	}
	return error_misuse(err, "there is completion for bash, zsh and fish, not for \"%s\"",
			    name);
}

const struct command completion_command = {
	.name = "completion",
	.group = GROUP_HELP,
	.summary = "print a shell's completion script",
	.usage = "bash|zsh|fish",
	.description = "Prints a script that completes percept's commands, options and values. "
		       "The package and \"make install\" put these where each shell finds them.",
	.examples = "# turn completion on in this bash\n"
		    "source <(percept completion bash)\n"
		    "# install it for your own fish\n"
		    "percept completion fish > ~/.config/fish/completions/percept.fish\n",
	.min_operands = 1,
	.max_operands = 1,
	.run = run_completion,
};
