#include "analyzer/report/code.h"
#include "analyzer/analysis/blame/place.h"

#include "analyzer/render/layout.h"
#include "analyzer/report/phrases.h"
#include "common/base/function_name.h"
#include "common/base/text.h"

#define FUNCTIONS_SHOWN 20
#define MODULES_SHOWN 6
#define LABEL_WIDTH 9
/* Text does not list a function whose times are all below this share of the scope's. */
#define LEAST_SHARE 0.001
/* From this share of the running time on, stacks that are missing, cut or stripped are explained.
 */
#define NOTABLE_SHARE 0.1
/* With fewer running samples than this, a share of a half is uncertain by ten points. */
#define FEW_SAMPLES 100

static const struct column column_styles[] = {
	{ .name = "function", .shrinks = true, .null_text = "(no stack)" },
	{ .name = "file", .heading = "IN", .shrinks = true, .expendable = 2 },
	{ .name = "share", .unit = UNIT_SHARE },
	{ .name = "critical_ns", .hide_if_empty = true },
	{ .name = "user_ns", .expendable = 4 },
	{ .name = "system_ns", .expendable = 3 },
	{ .name = "total_critical_ns", .heading = "CRITICAL", .hide_if_empty = true },
	{ .name = "total_running_ns", .heading = "RUNNING" },
	{ .name = "total_user_ns", .heading = "USER", .expendable = 4 },
	{ .name = "total_system_ns", .heading = "SYSTEM", .expendable = 3 },
	{ .name = "total_blocked_ns", .heading = "BLOCKED" },
	{ 0 },
};

struct code_report {
	struct report *report;
	const struct code_options *options;
	enum code_weight by;
	struct table *functions, *modules, *summary;
};

static double whole(const struct code_report *code, const char *column)
{
	return table_real(code->summary, 0, column);
}

static struct units_text duration_at(const struct table *table, size_t row, const char *column)
{
	return units_duration(table_integer(table, row, column));
}

static void add_function(struct buffer *out, const struct table *table, size_t row)
{
	const char *caller = table_text(table, row, "user_caller");

	code_add_function(out, table, row);
	/* The caller is that of its running time, and says nothing of its waits. */
	if (!*caller ||
	    table_integer(table, row, "blocked_ns") > table_integer(table, row, "running_ns"))
		return;
	buffer_add_text(out, " (for ");
	function_name_add_brief(out, slice_of(caller));
	buffer_add_char(out, ')');
}

/* The row of the function with the most of that column, or SIZE_MAX. */
static size_t find_leader(const struct table *functions, const char *column)
{
	size_t leader = SIZE_MAX;
	int64_t most_ns = 0;

	for (size_t row = 0; row < functions->rows.count; row++) {
		if (*table_text(functions, row, "function") &&
		    table_integer(functions, row, column) > most_ns) {
			most_ns = table_integer(functions, row, column);
			leader = row;
		}
	}
	return leader;
}

/* Its row has less than its frame does, if library functions have rows of their own. */
static void add_leader(struct buffer *out, const struct table *functions, size_t row,
		       const char *own)
{
	AUTO(mem) char *whole = mem_printf("frame_%s", own);

	code_add_function(out, functions, row);
	if (table_real(functions, row, own) <
	    (1 - NOTABLE_SHARE) * table_real(functions, row, whole))
		buffer_add_text(out, " and the library code that it calls");
}

static void add_path_sentences(struct buffer *out, const struct code_report *code)
{
	static const char *const parts[][2] = {
		{ "critical_running_ns", "running" },
		{ "critical_blocked_ns", "blocked" },
		{ "critical_queued_ns", "waiting for a CPU" },
	};
	const struct table *functions = code->functions;
	size_t critical = find_leader(functions, "frame_critical_ns"),
	       busiest = find_leader(functions, "frame_running_ns");
	const char *separator = ": ";

	buffer_printf(out, "The critical path takes %s",
		      duration_at(code->summary, 0, "critical_ns").text);
	for (size_t i = 0; i < LENGTH_OF(parts); i++) {
		double percent = 100 * whole(code, parts[i][0]) / whole(code, "critical_ns");

		if (!(percent >= 1))
			continue;
		buffer_printf(out, "%s%.0f%% %s", separator, percent, parts[i][1]);
		separator = ", ";
	}
	buffer_add_char(out, '.');
	if (critical == SIZE_MAX)
		return;
	buffer_printf(out, " Its largest part, %s, is in ",
		      duration_at(functions, critical, "frame_critical_ns").text);
	add_leader(out, functions, critical, "critical_ns");
	buffer_add_char(out, '.');
	if (busiest == SIZE_MAX || busiest == critical ||
	    2 * table_integer(functions, busiest, "frame_critical_ns") >
		    table_integer(functions, busiest, "frame_running_ns") ||
	    2 * table_integer(functions, busiest, "frame_critical_ns") >
		    table_integer(functions, critical, "frame_critical_ns"))
		return;
	buffer_printf(out, " The most CPU time, %s, goes to ",
		      duration_at(functions, busiest, "frame_running_ns").text);
	add_leader(out, functions, busiest, "running_ns");
	if (table_integer(functions, busiest, "frame_critical_ns"))
		buffer_printf(out, ", but only %s of it is on the path.",
			      duration_at(functions, busiest, "frame_critical_ns").text);
	else
		buffer_add_text(out, ", which is not on the path.");
}

static void print_headline(const struct code_report *code)
{
	AUTO(buffer) struct buffer text = { 0 };

	if (code->by == WEIGHT_CRITICAL) {
		add_path_sentences(&text, code);
	} else {
		buffer_printf(&text, "The threads ran for %s, and were blocked for %s.",
			      duration_at(code->summary, 0, "running_ns").text,
			      duration_at(code->summary, 0, "blocked_ns").text);
		if (!table_get(code->summary, 0, "critical_ns").type &&
		    !code->report->focus->lacks_wakers)
			buffer_add_text(&text,
					" This is a service, so it has no critical path, and "
					"blocked time includes the wait for work.");
	}
	layout_print_wrapped(&code->report->terminal, 0, text.data);
}

static bool is_unnamed_jit(const struct code_report *code, size_t row)
{
	return strcmp(table_text(code->functions, row, "function"), "[jit]") == 0;
}

static void print_doubts(const struct code_report *code, double stripped_ns)
{
	double running_ns = whole(code, "running_ns"), least_ns = NOTABLE_SHARE * running_ns;
	int64_t samples = table_integer(code->summary, 0, "running_samples");
	AUTO(buffer) struct buffer text = { 0 };

	buffer_printf(&text, "%s running and %s blocked.", units_count(samples).text,
		      units_count(table_integer(code->summary, 0, "blocked_samples")).text);
	if (table_integer(code->summary, 0, "lost_samples"))
		buffer_printf(&text, " The recording lost %s more.",
			      units_count(table_integer(code->summary, 0, "lost_samples")).text);
	if (samples < FEW_SAMPLES)
		buffer_add_text(&text, " That is few, so running times are rough.");
	if (whole(code, "running_unnamed_ns") > least_ns)
		buffer_printf(&text,
			      " %.0f%% of the running time has no stack: a thread gets a sample "
			      "for each 5ms that it runs, or 20ms late in a long recording, and "
			      "none within a switch.",
			      100 * whole(code, "running_unnamed_ns") / running_ns);
	if (whole(code, "blocked_unnamed_ns") > NOTABLE_SHARE * whole(code, "blocked_ns"))
		buffer_printf(&text, " %.0f%% of the blocked time has no stack.",
			      100 * whole(code, "blocked_unnamed_ns") / whole(code, "blocked_ns"));
	if (whole(code, "cut_ns") > least_ns)
		buffer_printf(&text,
			      " %.0f%% is in stacks that are cut, so the totals of outer functions "
			      "are too low. A deep stack is cut, and so is one at a call that "
			      "--func traces.",
			      100 * whole(code, "cut_ns") / running_ns);
	if (stripped_ns > least_ns)
		buffer_printf(
			&text,
			" %.0f%% is in code with no symbols: install its debug symbols, or do "
			"not strip it, and record again. A file that was overwritten or unmounted "
			"too soon has none either.",
			100 * stripped_ns / running_ns);
	for (size_t row = 0; row < code->functions->rows.count; row++)
		if (is_unnamed_jit(code, row) &&
		    table_real(code->functions, row, "frame_running_ns") > least_ns)
			buffer_printf(&text,
				      " With the library code that it calls, %.0f%% is in code "
				      "that a JIT compiler "
				      "has not named: %s.",
				      100 * table_real(code->functions, row, "frame_running_ns") /
					      running_ns,
				      JIT_REMEDY);
	phrase_print_fact(code->report, LABEL_WIDTH, "Samples", "%s", text.data);
}

static bool is_listed(const struct code_report *code, size_t row)
{
	static const char *const times[][2] = { { "critical_ns", "total_critical_ns" },
						{ "running_ns", "total_running_ns" },
						{ "blocked_ns", "total_blocked_ns" } };

	if (table_integer(code->functions, row, "is_start_up"))
		return false;
	for (size_t i = 0; i < LENGTH_OF(times); i++)
		if (table_real(code->functions, row, times[i][code->options->total]) >
		    (code->report->limit == REPORT_NO_LIMIT ? LEAST_SHARE : 0) *
			    whole(code, times[i][0]))
			return true;
	return false;
}

/* The table for people: own times or totals, and beside them the other of the time that ranks. */
static struct table *draw_functions(const struct code_report *code)
{
	struct table *drawn = table_new("functions", NULL);
	bool total = code->options->total;
	AUTO(mem)
	char *other = mem_printf(total ? "%s_ns" : "total_%s_ns", code_weight_name(code->by));

	ARRAY_EACH(column, code->functions->columns)
		table_add_column(drawn, *column);
	for (size_t row = 0; row < code->functions->rows.count; row++)
		if (is_listed(code, row))
			table_add_row(drawn, code->functions->rows.items[row]);
	code_fill_column(drawn, "file", code_add_place);
	code_fill_column(drawn, "function", total ? code_add_function : add_function);
	code_hide_columns(drawn, "module is_runtime is_start_up user_caller pausing_ns "
				 "running_samples frame_critical_ns frame_running_ns");
	code_hide_columns(drawn, total ? "critical_ns running_ns user_ns system_ns blocked_ns"
				       : "total_critical_ns total_running_ns total_user_ns "
					 "total_system_ns total_blocked_ns");
	if (code->report->focus->lacks_modes)
		code_hide_columns(drawn, "user_ns system_ns total_user_ns total_system_ns");
	table_add_column(drawn, (struct column){ .name = total ? "own" : "total",
						 .unit = UNIT_DURATION,
						 .expendable = 1 });
	for (size_t row = 0; row < drawn->rows.count; row++)
		table_set(drawn, row, total ? "own" : "total", table_get(drawn, row, other));
	return drawn;
}

static void print_next(const struct code_report *code)
{
	AUTO(buffer) struct buffer rest = { 0 }, name = { 0 };
	AUTO(mem)
	char *column = mem_printf("%s%s_ns", code->by == WEIGHT_BLOCKED ? "" : "frame_",
				  code_weight_name(code->by));
	size_t leader = find_leader(code->functions, column);

	if (leader == SIZE_MAX || is_unnamed_jit(code, leader))
		return;
	code_add_function(&name, code->functions, leader);
	buffer_add_text(&rest, "--func ");
	text_add_shell_word(&rest, buffer_text(&name));
	phrase_print_next(code->report, LABEL_WIDTH, "code", rest.data);
}

static int print_text(const struct code_report *code, struct error *err)
{
	struct report *report = code->report;
	AUTO(table) struct table *drawn = draw_functions(code);
	double stripped_ns = 0;
	int rc = report_order(report, drawn, FUNCTIONS_SHOWN, err);

	if (rc < 0)
		return rc;
	for (size_t row = 0; row < code->modules->rows.count; row++)
		stripped_ns += table_real(code->modules, row, "stripped_ns");
	report_print_warnings(report);
	print_headline(code);
	report_print_table(report, drawn,
			   code->options->total ? "Each function with all that it calls"
						: "Each function's own time");
	if (stripped_ns > NOTABLE_SHARE * whole(code, "running_ns")) {
		table_limit(code->modules, MODULES_SHOWN);
		table_column(code->modules, "module")->shrinks = true;
		table_column(code->modules, "stripped_ns")->heading = "NO SYMBOLS";
		report_print_table(report, code->modules, "By program or library");
	}
	fputc('\n', report->terminal.stream);
	print_doubts(code, stripped_ns);
	print_next(code);
	return 0;
}

int report_code(struct report *report, const struct code_options *options, struct error *err)
{
	struct code_report code = { .report = report, .options = options, .by = options->by };
	int rc = code_weight_check(report->store, &code.by, err);

	if (rc < 0)
		return rc;
	if (options->function)
		return report_one_function(report, options->function, code.by, err);

	const struct parameter parameters[] = { { ":by", 0, code_weight_name(code.by) },
						{ ":total", options->total, NULL },
						{ 0 } };
	struct report_part parts[] = {
		{ "functions", "code_functions", column_styles, &code.functions },
		{ "modules", "code_modules", column_styles, &code.modules },
		{ "summary", "code_summary", NULL, &code.summary },
		{ 0 },
	};

	rc = report_query_all(report, parts, parameters, err);
	if (rc == 0 && report_is_text(report))
		return print_text(&code, err);
	if (rc == 0)
		rc = report_order(report, code.functions, 0, err);
	return rc < 0 ? rc : report_print(report, err);
}
