#include "analyzer/report/findings.h"

#include <ctype.h>

#include "analyzer/analysis/blame/kind.h"
#include "analyzer/render/layout.h"
#include "analyzer/report/phrases.h"
#include "analyzer/report/stolen.h"
#include "common/base/text.h"

#define TRY_WIDTH 6
#define LEAST_WIDE_COLUMNS 80

static char *evidence_command(const struct report *report, const char *command)
{
	const char *file = strstr(command, "FILE");
	struct buffer text = { 0 };

	if (!file)
		return mem_string(command);
	buffer_add(&text, command, file - command);
	text_add_shell_word(&text, report->file);
	buffer_add_text(&text, file + strlen("FILE"));
	buffer_add_text(&text, buffer_text(&report->selection));
	if (!strstr(command, "--from"))
		buffer_add_text(&text, buffer_text(&report->window));
	return buffer_take(&text);
}

static bool is_job(const struct diagnosis_tables *tables)
{
	return strcmp(table_text(tables->verdict, 0, "subject"), "job") == 0;
}

bool findings_can_be_replayed(const struct diagnosis_tables *tables)
{
	return tables->findings->rows.count && is_job(tables);
}

static void print_no_findings(const struct report *report, const struct diagnosis_tables *tables)
{
	const struct table *verdict = tables->verdict;
	AUTO(mem)
	char *text =
		*table_text(verdict, 0, "reason")
			? mem_printf("Cannot tell: %s. %s", table_text(verdict, 0, "reason"),
				     table_text(verdict, 0, "remedy"))
			: mem_printf("No findings: %s.",
				     is_job(tables)
					     ? "no cause of idle CPUs costs 5% of the wall time"
				     : table_integer(verdict, 0, "has_stacks")
					     ? "nothing held back the work that arrived. A wait "
					       "for a reply from another machine counts as idle"
					     : "nothing held back the work that arrived. Without "
					       "--profile +code, a stall in a sleep or in a wait "
					       "for a reply counts as idle");

	fputc('\n', report->terminal.stream);
	layout_print_wrapped(&report->terminal, 0, text);
}

static void print_daemon(const struct report *report, const struct table *verdict)
{
	AUTO(mem)
	char *text = mem_printf("\"%s\", which it did not start, used %.2f more CPUs for it. The "
				"charts and tables count that as other work.",
				table_text(verdict, 0, "daemon"),
				table_real(verdict, 0, "daemon_ns") /
					(double)focus_wall_ns(report->focus));

	fputc('\n', report->terminal.stream);
	layout_print_wrapped(&report->terminal, 0, text);
}

/* "21.3s to gain, at 61s-83s". */
static char *headline_of(const struct report *report, const struct diagnosis_tables *tables,
			 size_t row)
{
	const struct table *findings = tables->findings;
	const char *confidence = table_text(findings, row, "confidence");
	int64_t origin_ts = report->focus->origin_ts;
	struct buffer text = { 0 };

	if (table_integer(findings, row, "cost_ns"))
		buffer_printf(&text, is_job(tables) ? "%s to gain, at " : "held back for %s, at ",
			      units_duration(table_integer(findings, row, "cost_ns")).text);
	else
		buffer_add_text(&text, "costs CPU time and no wall time, at ");
	chart_add_times(&text, table_integer(findings, row, "start_ts") - origin_ts,
			table_integer(findings, row, "end_ts") - origin_ts);
	if (strcmp(confidence, "high") != 0)
		buffer_printf(&text, " (%s confidence: the recording does not tell all)",
			      confidence);
	return buffer_take(&text);
}

static void print_cure(const struct terminal *terminal, size_t width, const char *name)
{
	enum kind kind = 0;

	while (kind < FINDING_KINDS && strcmp(name, kind_name(kind)) != 0)
		kind++;

	AUTO(mem) char *text = mem_printf("From a replay in which %s.", kind_cure(kind));

	layout_print_labelled(terminal, STYLE_DIM, "  gain", width, text);
}

void findings_print(const struct report *report, const struct diagnosis_tables *tables, size_t most,
		    bool in_full)
{
	const struct terminal *terminal = &report->terminal;
	const struct table *findings = tables->findings;
	size_t count = MIN(findings->rows.count, most), width = TRY_WIDTH;

	if (tables->verdict->rows.count && table_integer(tables->verdict, 0, "daemon_ns"))
		print_daemon(report, tables->verdict);
	if (!count && tables->verdict->rows.count)
		print_no_findings(report, tables);
	/* On a narrow terminal the label gets a line of its own. */
	for (size_t row = 0; row < count && terminal_drawing_width(terminal) >= LEAST_WIDE_COLUMNS;
	     row++)
		width = MAX(width, strlen(table_text(findings, row, "kind")) + 5);
	for (size_t row = 0; row < count; row++) {
		AUTO(mem)
		char *label = mem_printf("%d %s", (int)table_integer(findings, row, "rank"),
					 table_text(findings, row, "kind"));
		AUTO(mem) char *headline = headline_of(report, tables, row);
		AUTO(mem)
		char *command = evidence_command(report, table_text(findings, row, "evidence"));

		for (char *at = label; *at; at++)
			*at = (char)toupper((unsigned char)*at);
		if (in_full || !row)
			fputc('\n', terminal->stream);
		layout_print_labelled(terminal, STYLE_BAD, label, width, headline);
		layout_print_labelled(terminal, STYLE_PLAIN, "", width,
				      table_text(findings, row, "text"));
		if (!in_full)
			continue;
		layout_print_labelled(terminal, STYLE_DIM, "  try", width,
				      table_text(findings, row, "suggestion"));
		if (is_job(tables) && table_integer(findings, row, "cost_ns"))
			print_cure(terminal, width, table_text(findings, row, "kind"));
		layout_print_labelled(terminal, STYLE_DIM, "  see", width, command);
	}
	stolen_print_hints(report);
}

void findings_print_chart(const struct report *report, const struct diagnosis_tables *tables)
{
	const struct focus *focus = report->focus;
	const struct table *phases = tables->phases;
	size_t count = tables->concurrency->rows.count, named = 0;
	AUTO(mem) double *running = phrase_series(tables->concurrency, "running");
	AUTO(mem) double *wanted = phrase_series(tables->concurrency, "active");
	AUTO(mem) struct caption *captions = mem_new(phases->rows.count, sizeof(*captions));

	if (!count)
		return;
	for (size_t row = 0; row < phases->rows.count; row++) {
		captions[row] = (struct caption){
			(double)(table_integer(phases, row, "start_ts") - focus->wall_start_ts) /
				(double)focus_wall_ns(focus),
			(int)table_integer(phases, row, "rank"), table_text(phases, row, "label")
		};
		named += *captions[row].text != 0;
	}

	const struct series series[] = {
		{ "wanted", wanted, count, 2, STYLE_WARNING, NULL },
		{ "running", running, count, 2, STYLE_GOOD, NULL },
		{ "phase", NULL, phases->rows.count, 0, STYLE_PLAIN, captions },
	};

	fputc('\n', report->terminal.stream);
	phrase_print_chart(report, series, LENGTH_OF(series) - !named,
			   (double)cpulist_count(&focus->usable_cpus));
}
