#include <fcntl.h>

#include "cli/command.h"
#include "cli/message.h"
#include "cli/reading.h"
#include "cli/shell.h"

#define MAX_SCRIPT_MB 16
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static const struct option_spec options[] = {
	{ "file", 'f', "FILE", "read the queries from a file" },
	{ "format", 0, "text|csv|json", "how to print the rows" },
	{ "schema", 0, NULL, "print every table and column, explained" },
	{ 0 },
};

static int read_script(const char *path, struct buffer *out, struct error *err)
{
	AUTO(fd)
	int fd = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
	ssize_t size = fd < 0 ? -1 : 1;

	while (size > 0 && out->size <= MAX_SCRIPT_MB << 20) {
		size = read(fd, buffer_reserve(out, BUFSIZ), BUFSIZ);
		buffer_commit(out, MAX(size, 0));
	}
	if (size < 0) {
		int rc = error_errno(err, "cannot read the queries in %s", path);

		return error_remedy(err, rc, "Give -f a file of SQL.");
	}
	if (size > 0 || strlen(buffer_text(out)) != out->size) {
		error_describe(err, false, "%s is not SQL: it is binary, or over %d MB", path,
			       MAX_SCRIPT_MB);
		return error_remedy(err, -EINVAL, "Give -f a text file, in UTF-8.");
	}
	return 0;
}

static int print_warnings(struct store *store, struct error *err)
{
	AUTO(query) struct query *query = NULL;
	int rc = query_open(store, "SELECT DISTINCT text FROM warning", &query, err);

	while (rc >= 0 && (rc = query_next(query, err)) > 0)
		message_print("warning: %s", query_text(query, 0));
	return rc;
}

static int run(const struct args *args, struct error *err)
{
	const char *path = args_operand(args, 0, DEFAULT_RECORDING),
		   *sql = args_operand(args, 1, NULL);
	const char *script = args_value(args, "file");
	AUTO(buffer) struct buffer text = { 0 };
	AUTO(store) struct store *store = NULL;
	enum format format = FORMAT_TEXT;
	int rc = format_parse(args_value(args, "format"), &format, err);

	if (args_has(args, "schema"))
		return !sql_print_schema(stdout, NULL);
	if (!sql && !script && strpbrk(path, " \n") && access(path, F_OK) < 0) {
		sql = path;
		path = DEFAULT_RECORDING;
	}
	if (sql && script)
		return error_misuse(err, "give a query or -f, not both");
	if (!sql && !script && !isatty(STDIN_FILENO))
		script = "-";
	if (rc == 0 && script && strcmp(script, "-") == 0 && strcmp(path, "-") == 0)
		return error_misuse(err, "stdin cannot hold both the trace and the query");
	if (rc == 0 && script) {
		rc = read_script(script, &text, err);
		sql = buffer_text(&text) +
		      (slice_starts_with(buffer_slice(&text), BYTE_ORDER_MARK) ? 3 : 0);
	}
	if (rc == 0)
		rc = reading_open_store(args, path, false, &store, err);
	if (rc == 0)
		rc = print_warnings(store, err);
	if (rc == 0 && !sql)
		shell_run(store, format);
	return rc < 0 || !sql ? rc : sql_print_results(store, sql, format, err);
}

const struct command sql_command = {
	.name = "sql",
	.group = GROUP_DATA,
	.summary = "query a recording, or open a shell on it",
	.usage = "[FILE] QUERY\n[FILE] -f SCRIPT\n[FILE]\n--schema",
	.description =
		"Runs read-only SQLite queries. With no query it reads stdin, or on a terminal "
		"opens a shell. Times are nanoseconds.\n\n"
		"Beyond SQLite's own functions there are percentile(x, 0..100), median(x), "
		"stddev(x) and duration(ns). --from, --to and --select narrow the derived tables, "
		"such as sched and thread_summary.",
	.examples =
		"# the threads that queued longest\n"
		"percept sql percept.dat 'SELECT name, duration(runnable_ns) FROM thread_summary "
		"ORDER BY runnable_ns DESC LIMIT 5'\n"
		"# what there is to ask about\npercept sql --schema",
	.options = { options, focus_options },
	.max_operands = 2,
	.run = run,
};
