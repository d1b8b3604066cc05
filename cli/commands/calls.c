#include "analyzer/report/reports.h"
#include "cli/command.h"
#include "cli/reading.h"
#include "collector/probes/binary_match.h"
#include "common/callspec/where.h"

static const struct option_spec options[] = {
	{ "list", 0, "FILE", "list the functions of this program or library that can be traced" },
	{ "func", 0, "GLOB", "only these functions" },
	{ "where", 0, "CONDITION", "only the calls that pass, such as 'arg1 > 100 && result < 0'" },
	{ "by", 0, "args|arg1|arg2|arg3|result|caller|thread", "count calls by this value" },
	{ "interval", 0, "T", "durations for each T" },
	{ "slower-than", 0, "T", "list the calls that took longer, with where their time went" },
	{ "tree", 0, NULL, "each thread's calls in order, with arguments and results" },
	{ "flame", 0, NULL, "folded stacks, for a flame graph" },
	{ 0 },
};

static int list_functions(const struct args *args, struct error *err)
{
	static const struct column columns[] = {
		{ .name = "function" },
		{ .name = "bytes", .unit = UNIT_COUNT },
		{ .name = "symbol", .audience = AUDIENCE_MACHINE },
		{ 0 },
	};
	AUTO(report) struct report report = { .terminal = terminal_of(stdout) };
	AUTO(binary) struct binary *binary = NULL;
	AUTO(binary_matches) struct binary_matches matches = { 0 };
	struct table *table = table_new("functions", columns);
	const char *glob = args_operand(args, 0, args_value(args, "func"));
	int rc = reading_set_options(&report, args, err);

	report_add(&report, table);
	if (rc == 0)
		rc = binary_open(args_value(args, "list"), &binary, err);
	if (rc == 0)
		rc = binary_check(binary, err);
	if (rc == 0)
		rc = binary_match(binary, glob ? glob : "*", &matches, err);
	ARRAY_EACH(match, matches.list)
		table_add_row(table, (struct cell[]){ cell_text(match->name),
						      cell_integer((int64_t)match->function->size),
						      cell_text(match->function->symbol) });
	if (rc == 0)
		rc = table_sort(table, "function", err);
	if (rc == 0)
		rc = report_order(&report, table, 0, err);
	return rc < 0 ? rc : report_print(&report, err);
}

static bool names_value(const char *by)
{
	return strcmp(by, "args") == 0 || strcmp(by, "result") == 0 || strcmp(by, "caller") == 0 ||
	       strcmp(by, "thread") == 0 ||
	       (strncmp(by, "arg", 3) == 0 && by[3] >= '1' && by[3] <= '0' + SIGNATURE_MAX_ARGS &&
		!by[4]);
}

static int choose_view(const struct args *args, struct calls_options *wanted, struct error *err)
{
	static const char *const views[] = { [CALLS_BY] = "by",
					     [CALLS_INTERVALS] = "interval",
					     [CALLS_SLOW] = "slower-than",
					     [CALLS_TREE] = "tree",
					     [CALLS_FLAME] = "flame" };
	AUTO(where) struct where *where = NULL;

	for (size_t view = CALLS_BY; view < LENGTH_OF(views); view++) {
		if (args_has(args, views[view]) && wanted->view)
			return error_misuse(err, "--%s and --%s are different views: give one",
					    views[wanted->view], views[view]);
		if (args_has(args, views[view]))
			wanted->view = view;
	}
	if (wanted->by && !names_value(wanted->by))
		return error_misuse(
			err, "--by takes args, arg1 to arg%d, result, caller or thread, not \"%s\"",
			SIGNATURE_MAX_ARGS, wanted->by);
	if (wanted->view == CALLS_FLAME && (wanted->function || wanted->where))
		return error_misuse(err,
				    "--flame shows whole stacks, so it takes no --func or --where");

	int rc = args_duration(args, "interval", &wanted->interval_ns, err);

	if (rc == 0 && wanted->view == CALLS_INTERVALS && !wanted->interval_ns)
		return error_misuse(err, "--interval cannot be 0");
	if (rc == 0 && wanted->where)
		rc = where_parse(wanted->where, &where, err);
	return rc < 0 ? rc : args_duration(args, "slower-than", &wanted->slower_than_ns, err);
}

static int run(const struct args *args, struct error *err)
{
	struct calls_options wanted = { .function = args_value(args, "func"),
					.where = args_value(args, "where"),
					.by = args_value(args, "by") };
	AUTO(reading) struct reading reading = { 0 };

	if (args_has(args, "list"))
		return list_functions(args, err);

	int rc = choose_view(args, &wanted, err);

	if (rc == 0)
		rc = reading_open(&reading, args, args_operand(args, 0, NULL), err);
	return rc < 0 ? rc : report_calls(&reading.report, &wanted, err);
}

const struct command calls_command = {
	.name = "calls",
	.group = GROUP_REPORT,
	.summary = "how long traced functions took, and why the slow calls were slow",
	.usage = "[FILE] [OPTIONS]\n--list BINARY [GLOB]",
	.description =
		"Reports on the calls recorded with --func, and on spans. By default it gives each "
		"function's durations and a histogram. Of a recursion, the outermost call counts. "
		"A call whose return was not seen is counted, and has no duration.",
	.examples = "# what can be traced?\npercept calls --list ./app 'handle*'\n# were the slow "
		    "calls running, queued or blocked?\npercept calls --slower-than 5ms --limit "
		    "20\n# by the first argument\npercept calls --by arg1",
	.options = { options, READING_OPTIONS },
	.max_operands = 1,
	.run = run,
};
