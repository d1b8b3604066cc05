#include "cli/help.h"

#include "analyzer/render/layout.h"

#define MAX_WIDTH 100
#define COMMAND_INDENT 15
#define MAX_OPTION_INDENT 30

/* Unlike data, prose is wrapped in a pipe too: a pager would cut its words. */
static struct terminal page_of(FILE *stream)
{
	struct terminal page = terminal_of(stream);

	page.width = MIN(terminal_drawing_width(&page), MAX_WIDTH);
	return page;
}

static void print_heading(const struct terminal *page, const char *title)
{
	fputc('\n', page->stream);
	layout_print_line(page, STYLE_BOLD, title);
}

static void print_usage(const struct terminal *page, const struct command *command)
{
	AUTO(mem) char *forms = mem_string(command->usage);
	const char *label = "Usage:";

	for (char *rest = forms; rest && (*rest || rest == forms); label = "") {
		const char *form = strsep(&rest, "\n");

		fprintf(page->stream, "%-6s percept %s%s%s\n", label, command->name,
			*form ? " " : "", form);
	}
}

static void print_description(const struct terminal *page, const char *description)
{
	AUTO(mem) char *lines = mem_string(description);

	for (char *rest = lines; rest && *rest;) {
		const char *line = strsep(&rest, "\n");
		size_t indent = strspn(line, " ");

		layout_print_labelled(page, STYLE_PLAIN, "", indent, line + indent);
	}
}

static char *option_label(const struct option_spec *option)
{
	char letter[] = { '-', option->letter, ',', 0 };

	return mem_printf("  %3s --%s%s%s ", option->letter ? letter : "", option->name,
			  option->value ? " " : "", option->value ?: "");
}

static void print_options(const struct terminal *page, const struct command *command)
{
	const struct option_spec *option;
	size_t indent = 0;

	for (size_t i = 0; (option = command_option(command, i)); i++) {
		AUTO(mem) char *label = option_label(option);

		if (strlen(label) < MIN(MAX_OPTION_INDENT, page->width / 2))
			indent = MAX(indent, strlen(label) + 1);
	}
	for (size_t i = 0; (option = command_option(command, i)); i++) {
		AUTO(mem) char *label = option_label(option);

		label[strlen(label) - (strlen(label) >= indent)] = '\0';
		layout_print_labelled(page, STYLE_PLAIN, label, indent, option->help);
	}
}

/* Never wrapped, so that they can be copied. */
static void print_examples(const struct terminal *page, const char *examples)
{
	AUTO(mem) char *lines = mem_string(examples);

	for (char *rest = lines; rest && *rest;) {
		const char *line = strsep(&rest, "\n");
		bool comment = line[0] == '#';

		fprintf(page->stream, "%s%s%s%s\n", *line ? "  " : "",
			comment ? terminal_style(page, STYLE_DIM) : "", line,
			comment ? terminal_style(page, STYLE_PLAIN) : "");
	}
}

void help_print_command(FILE *stream, const struct command *command)
{
	struct terminal page = page_of(stream);
	AUTO(mem) char *title = mem_printf("percept %s: %s", command->name, command->summary);

	layout_print_wrapped(&page, 0, title);
	fputc('\n', stream);
	print_usage(&page, command);
	fputc('\n', stream);
	print_description(&page, command->description);
	print_heading(&page, "Options");
	print_options(&page, command);
	print_heading(&page, "Examples");
	print_examples(&page, command->examples);
}

void help_print_overview(FILE *stream)
{
	struct terminal page = page_of(stream);
	const struct command *previous = NULL;

	layout_print_wrapped(&page, 0, "percept: find out why a program is not using your cores");
	fputs("\nUsage: percept COMMAND [OPTIONS]\n       percept --version\n", stream);
	print_heading(&page, "Most people need these five");
	print_examples(&page, "# record a command, and print what held it up\n"
			      "sudo percept run -- make -j8\n"
			      "# or record a running service for a while\n"
			      "sudo percept start --pid 4242 --duration 10s\n"
			      "# each finding, and what to try\n"
			      "percept why\n"
			      "# what curing the first would gain\n"
			      "percept whatif --fix 1\n"
			      "# a page to explore, or to send on\n"
			      "percept html\n");
	EACH_COMMAND(c) {
		AUTO(mem) char *label = mem_printf("  %s", c->name);

		if (!previous || previous->group != c->group)
			print_heading(&page, command_group_title(c->group));
		layout_print_labelled(&page, STYLE_PLAIN, label, COMMAND_INDENT, c->summary);
		previous = c;
	}
	fputc('\n', stream);
	layout_print_wrapped(&page, 0,
			     "FILE is " DEFAULT_RECORDING " unless you name one. For a command's "
			     "options and examples, run \"percept help COMMAND\".");
}

static int run_help(const struct args *args, struct error *err)
{
	const struct command *command;

	if (!args->operands.count) {
		help_print_overview(stdout);
		return 0;
	}
	int rc = command_find(args->operands.items[0], &command, err);

	if (rc == 0)
		help_print_command(stdout, command);
	return rc;
}

const struct command help_command = {
	.name = "help",
	.group = GROUP_HELP,
	.summary = "list the commands, or explain one",
	.usage = "[COMMAND]",
	.description = "Lists the commands. With COMMAND, shows its options and examples, as "
		       "\"percept COMMAND --help\" does.",
	.examples = "# list the commands\n"
		    "percept help\n"
		    "# explain one\n"
		    "percept help completion\n",
	.max_operands = 1,
	.run = run_help,
};
