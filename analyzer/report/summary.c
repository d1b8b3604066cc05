#include "analyzer/report/reports.h"

#include "analyzer/analysis/jobs.h"
#include "analyzer/analysis/tables.h"
#include "analyzer/derive/derive.h"
#include "analyzer/render/layout.h"
#include "analyzer/report/findings.h"
#include "analyzer/report/phrases.h"
#include "analyzer/report/service.h"

#define FINDINGS_SHOWN 3
#define PROGRAMS_SHOWN 8
#define FAILURES_SHOWN 3
#define LABEL_WIDTH 13

struct tables {
	struct table *programs, *summary, *failures, *allocs;
	struct table *alone; /* only where there can be no findings; or NULL */
	struct diagnosis_tables diagnosis;
	struct service_tables service;
};

static void print_headline(const struct report *report, const struct table *summary)
{
	AUTO(buffer) struct buffer line = { 0 };
	struct cell lost = table_get(summary, 0, "lost_events");
	struct units_text exit = phrase_exit(summary, 0);
	const char *command = table_text(summary, 0, "command"),
		   *program = table_text(summary, 0, "busiest_program"),
		   *host = table_text(summary, 0, "hostname");

	if (*command)
		buffer_printf(&line, "%.60s%s   ", command, strlen(command) > 60 ? "..." : "");
	else if (*program || *host)
		buffer_printf(&line, "%s%s%s   ", program, *program && *host ? " on " : "", host);
	if (*exit.text)
		buffer_printf(&line, "%s   ", exit.text);
	buffer_printf(&line, "wall %s   cpu %s   ",
		      units_duration(table_integer(summary, 0, "wall_ns")).text,
		      units_duration(table_integer(summary, 0, "running_ns")).text);
	phrase_add_count(&line, table_integer(summary, 0, "cpus"), "CPU   ", "CPUs   ");
	phrase_add_count(&line, table_integer(summary, 0, "processes"), "process   ",
			 "processes   ");
	if (lost.type == CELL_NULL || lost.integer == 0)
		buffer_add_text(&line,
				lost.type == CELL_NULL ? "some events lost" : "no events lost");
	else
		phrase_add_count(&line, lost.integer, "event lost", "events lost");
	fputs(terminal_style(&report->terminal, STYLE_BOLD), report->terminal.stream);
	layout_print_wrapped(&report->terminal, 0, line.data);
	fputs(terminal_style(&report->terminal, STYLE_PLAIN), report->terminal.stream);
}

/* Names the job of each program's longest process. Beside the program gcc, "gcc big.c" is "big.c".
 */
static int describe_longest(struct store *store, struct table *programs, struct error *err)
{
	table_add_column(programs, (struct column){ .name = "longest_text",
						    .heading = "LONGEST",
						    .audience = AUDIENCE_TEXT,
						    .shrinks = true });
	for (size_t row = 0; row < programs->rows.count; row++) {
		AUTO(mem) char *job = NULL;
		int rc = jobs_find_label(store, table_integer(programs, row, "longest_upid"), &job,
					 err);

		if (rc < 0)
			return rc;

		const char *label = job;
		const char *program = table_text(programs, row, "program");
		size_t size = strlen(program);

		if (strncmp(label, program, size) == 0 && (!label[size] || label[size] == ' '))
			label += size + (label[size] == ' ');
		label += strncmp(label, "... ", 4) == 0 ? 4 : 0;

		AUTO(mem)
		char *text = mem_printf(
			"%-7s %s", units_duration(table_integer(programs, row, "longest_ns")).text,
			label);

		table_set(programs, row, "longest_text",
			  cell_slice((struct slice){ text,
						     *label ? strlen(text) : strcspn(text, " ") }));
	}
	return 0;
}

static void print_labelled(const struct report *report, const char *label, struct buffer *text)
{
	layout_print_labelled(&report->terminal, STYLE_BOLD, label, LABEL_WIDTH, buffer_text(text));
	buffer_truncate(text, 0);
}

/* A script that succeeds has dealt with its failed tests and probes. A crash is news all the same.
 */
static bool are_failures_routine(const struct tables *tables)
{
	struct cell code = table_get(tables->summary, 0, "exit_code");

	return code.type != CELL_NULL && code.integer == 0 &&
	       !table_integer(tables->summary, 0, "crashed");
}

static void add_failures(struct buffer *text, const struct tables *tables)
{
	const struct table *failures = tables->failures;
	int64_t count = table_integer(tables->summary, 0, "failed");
	int64_t unknown = table_integer(tables->summary, 0, "unknown_exits");

	if (count > FAILURES_SHOWN && are_failures_routine(tables)) {
		buffer_add_text(text, "none that mattered: the command succeeded, though ");
		phrase_add_count(text, count, "process", "processes");
		buffer_add_text(text, " did not (percept processes --failed)");
		return;
	}
	for (size_t row = 0; row < MIN(failures->rows.count, FAILURES_SHOWN); row++)
		buffer_printf(text, "%s%s (%s)", row ? ", " : "",
			      table_text(failures, row, "command"),
			      phrase_exit(failures, row).text);
	if (count > FAILURES_SHOWN)
		buffer_printf(text, " and %s more", units_count(count - FAILURES_SHOWN).text);
	if (unknown) {
		buffer_add_text(text, count ? "; unknown for " : "unknown for ");
		phrase_add_count(text, unknown, "exit", "exits");
	} else if (!count) {
		buffer_add_text(text, "none");
	}
}

static bool is_service(const struct tables *tables)
{
	return tables->service.pools->rows.count &&
	       strcmp(table_text(tables->diagnosis.verdict, 0, "subject"), "service") == 0;
}

static const char *next_command(const struct report *report, const struct tables *tables)
{
	if (report->focus->lacks_wakers)
		return table_integer(tables->diagnosis.verdict, 0, "has_stacks") ? "code"
										 : "processes";
	return tables->allocs->rows.count ? "allocs" : "why";
}

static void print_footer(const struct report *report, const struct tables *tables)
{
	AUTO(buffer) struct buffer text = { 0 };
	const struct table *summary = tables->summary;

	fputc('\n', report->terminal.stream);
	if (tables->alone && tables->alone->rows.count) {
		buffer_printf(&text, "%s, for %s from %s", table_text(tables->alone, 0, "label"),
			      units_duration(table_integer(tables->alone, 0, "longest_ns")).text,
			      units_duration(table_integer(tables->alone, 0, "start_ns")).text);
		print_labelled(report, "Ran alone", &text);
	}
	if (table_integer(summary, 0, "delay_count") && !report->focus->lacks_wakers)
		buffer_printf(&text, "p50 %s  p99 %s  max %s",
			      units_duration(table_integer(summary, 0, "delay_p50_ns")).text,
			      units_duration(table_integer(summary, 0, "delay_p99_ns")).text,
			      units_duration(table_integer(summary, 0, "delay_max_ns")).text);
	else
		buffer_add_text(&text, "unknown");
	print_labelled(report, "Queue delay", &text);
	add_failures(&text, tables);
	print_labelled(report, "Failures", &text);
	if (table_integer(summary, 0, "unknown_ns")) {
		buffer_printf(&text, "%s of thread time; ",
			      units_duration(table_integer(summary, 0, "unknown_ns")).text);
		phrase_add_count(&text, table_integer(summary, 0, "gaps"), "gap", "gaps");
		print_labelled(report, "Unknown", &text);
	}
	phrase_print_next(report, LABEL_WIDTH, next_command(report, tables), "");
}

static int query_tables(struct report *report, struct tables *tables, struct error *err)
{
	static const struct column programs[] = {
		{ .name = "program", .shrinks = true },
		{ .name = "processes", .heading = "N", .unit = UNIT_COUNT },
		{ .name = "running_ns", .heading = "CPU" },
		{ .name = "runnable_ns", .heading = "QUEUED" },
		{ .name = "blocked_ns" },
		{ .name = "longest", .audience = AUDIENCE_MACHINE },
		{ .name = "longest_ns", .audience = AUDIENCE_MACHINE },
		{ .name = "longest_upid", .audience = AUDIENCE_MACHINE },
		{ 0 },
	};
	struct report_part parts[] = {
		{ "programs", "programs", programs, &tables->programs },
		{ "summary", "summary", NULL, &tables->summary },
		{ "findings", "findings", NULL, &tables->diagnosis.findings },
		{ "failures", "failures", NULL, &tables->failures },
		{ "concurrency", "concurrency", NULL, &tables->diagnosis.concurrency },
		{ "verdict", "verdict", NULL, &tables->diagnosis.verdict },
		{ "phases", "phases", NULL, &tables->diagnosis.phases },
		{ 0 },
	};
	int rc = derive_now(report->store,
			    DERIVATIONS(&focus_derivation, &summary_derivation,
					&concurrency_derivation, &findings_derivation),
			    err);

	if (rc >= 0)
		rc = report_query_all(report, parts, NULL, err);
	if (rc >= 0)
		rc = service_query(report, &tables->service, err);
	return rc < 0 ? rc : report_order(report, tables->programs, PROGRAMS_SHOWN, err);
}

int report_summary(struct report *report, struct error *err)
{
	struct tables tables = { 0 };
	int rc = query_tables(report, &tables, err);

	if (rc < 0 || !report_is_text(report) || !tables.summary->rows.count)
		return rc < 0 ? rc : report_print(report, err);
	rc = describe_longest(report->store, tables.programs, err);
	if (rc >= 0)
		rc = report_query(report, "allocs", "schema/reports/summary_allocs.sql", NULL, NULL,
				  &tables.allocs, err);
	if (rc >= 0 && report->focus->lacks_wakers)
		rc = report_query(report, "alone", "schema/reports/summary_alone.sql", NULL, NULL,
				  &tables.alone, err);
	if (rc < 0)
		return rc;
	report_print_warnings(report);
	print_headline(report, tables.summary);
	findings_print(report, &tables.diagnosis, FINDINGS_SHOWN, false);
	findings_print_chart(report, &tables.diagnosis);
	if (is_service(&tables))
		service_print(report, &tables.service);
	else
		report_print_table(report, tables.programs, NULL);
	print_footer(report, &tables);
	return 0;
}
