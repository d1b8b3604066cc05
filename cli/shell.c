#include "cli/shell.h"

#include <editline/readline.h>
#include <setjmp.h>
#include <signal.h>

#include "analyzer/render/layout.h"
#include "cli/message.h"

static const char help[] = "End a query with a semicolon. Ctrl-C stops one.\n"
			   ".tables           list the tables\n"
			   ".schema [TABLE]   their columns, explained\n"
			   ".format FORMAT    text, csv or json\n"
			   ".quit             or Ctrl-D\n";

/* A signal handler has no argument. */
static struct store *volatile querying;
static sigjmp_buf at_prompt;

static void interrupt(int number UNUSED)
{
	if (!querying)
		siglongjmp(at_prompt, 1);
	store_interrupt(querying); /* NOLINT(bugprone-signal-handler): made for this */
}

/* False to leave the shell. */
static bool run_dot_command(char *line, enum format *format)
{
	const char *verb = strsep(&line, " "), *word = line ? strtok(line, " ;") : NULL;
	AUTO(buffer) struct buffer names = { 0 };
	struct terminal terminal = terminal_of(stdout);
	struct error err = { 0 };

	if (strcmp(verb, ".quit") == 0 || strcmp(verb, ".exit") == 0 || strcmp(verb, ".q") == 0)
		return false;
	if (strcmp(verb, ".tables") == 0) {
		sql_add_table_names(&names);
		layout_print_wrapped(&terminal, 0, names.data);
	} else if (strcmp(verb, ".schema") == 0) {
		if (!sql_print_schema(stdout, word))
			message_print("there is no table %s; .tables lists them", word);
	} else if (strcmp(verb, ".format") != 0) {
		fputs(help, stderr);
	} else if (format_parse(word, format, &err) < 0) {
		message_error(&err);
	}
	return true;
}

struct shell {
	struct store *store;
	enum format format;
	struct buffer pending;
};

static bool take_line(struct shell *shell, char *line)
{
	struct error err = { 0 };

	if (!shell->pending.size && !line[strspn(line, " \t")])
		return true;
	add_history(line);
	if (!shell->pending.size && *line == '.')
		return run_dot_command(line, &shell->format);
	buffer_printf(&shell->pending, "%s\n", line);
	if (!query_is_complete(shell->pending.data))
		return true;
	querying = shell->store;
	if (sql_print_results(shell->store, shell->pending.data, shell->format, &err) < 0)
		message_error(&err);
	querying = NULL;
	buffer_truncate(&shell->pending, 0);
	return true;
}

static void converse(struct shell *shell)
{
	if (sigsetjmp(at_prompt, 1)) {
		buffer_truncate(&shell->pending, 0);
		putchar('\n');
	}
	signal(SIGINT, interrupt);
	for (bool goes_on = true; goes_on;) {
		fflush(stdout);

		char *line = readline(shell->pending.size ? "    ...> " : "percept> ");

		if (!line)
			putchar('\n');
		goes_on = line && take_line(shell, line);
		free(line);
	}
	signal(SIGINT, SIG_DFL);
}

void shell_run(struct store *store, enum format format)
{
	struct shell shell = { store, format, { 0 } };

	fputs("Type a query and a semicolon, or .help\n", stderr);
	converse(&shell);
	buffer_cleanup(&shell.pending);
}
