#include "analyzer/report/phrases.h"

#include <math.h>
#include <signal.h>
#include <stdarg.h>

#include "analyzer/render/layout.h"
#include "common/base/text.h"

#define LEAST_DRAWING_WIDTH 10
#define BAR_WIDTH 30

/* The signals that can end a process. glibc names them only from 2.32. */
static const char *const signal_names[] = {
	[SIGHUP] = "HUP",   [SIGINT] = "INT",	[SIGQUIT] = "QUIT",	[SIGILL] = "ILL",
	[SIGTRAP] = "TRAP", [SIGABRT] = "ABRT", [SIGBUS] = "BUS",	[SIGFPE] = "FPE",
	[SIGKILL] = "KILL", [SIGUSR1] = "USR1", [SIGSEGV] = "SEGV",	[SIGUSR2] = "USR2",
	[SIGPIPE] = "PIPE", [SIGALRM] = "ALRM", [SIGTERM] = "TERM",	[SIGSTKFLT] = "STKFLT",
	[SIGXCPU] = "XCPU", [SIGXFSZ] = "XFSZ", [SIGVTALRM] = "VTALRM", [SIGPROF] = "PROF",
	[SIGPOLL] = "POLL", [SIGPWR] = "PWR",	[SIGSYS] = "SYS",
};

struct units_text phrase_exit(const struct table *table, size_t row)
{
	struct cell code = table_get(table, row, "exit_code");
	int number = (int)table_integer(table, row, "exit_signal");
	struct units_text phrase = { "" };

	if ((size_t)number < LENGTH_OF(signal_names) && signal_names[number])
		snprintf(phrase.text, sizeof(phrase.text), "killed by SIG%s", signal_names[number]);
	else if (number)
		snprintf(phrase.text, sizeof(phrase.text), "killed by signal %d", number);
	else if (code.type != CELL_NULL)
		snprintf(phrase.text, sizeof(phrase.text), "exit %d", (int)cell_as_integer(code));
	return phrase;
}

void phrase_add_count(struct buffer *out, int64_t count, const char *one, const char *many)
{
	buffer_printf(out, "%s %s", units_count(count).text, count == 1 ? one : many);
}

double *phrase_series(const struct table *table, const char *column)
{
	double *values = mem_new(table->rows.count, sizeof(*values));

	for (size_t row = 0; row < table->rows.count; row++)
		values[row] = table_real(table, row, column);
	return values;
}

void phrase_print_chart(const struct report *report, const struct series *series, size_t count,
			double floor)
{
	const struct focus *focus = report->focus;
	struct chart chart = { series, count, focus->wall_start_ts - focus->origin_ts,
			       focus->wall_end_ts - focus->origin_ts, floor };

	/* A command starts a moment after the recording does, which is not worth a label. */
	if (chart.from_ns < chart.to_ns / 200)
		chart.from_ns = 0;
	/* The scale follows what a column can show: a spike too brief to see does not set it. */
	for (size_t i = 0; i < count; i++) {
		size_t span = howmany(series[i].count, terminal_drawing_width(&report->terminal));

		for (size_t at = 0; series[i].rows && at + span <= series[i].count && span;
		     at += span) {
			double sum = 0;

			for (size_t j = at; j < at + span; j++)
				sum += series[i].values[j];
			chart.max = fmax(chart.max, round(sum / (double)span));
		}
	}
	chart_print(&report->terminal, &chart);
}

void phrase_print_next(const struct report *report, size_t indent, const char *verb,
		       const char *rest)
{
	AUTO(buffer) struct buffer command = { 0 };

	buffer_printf(&command, "percept %s ", verb);
	text_add_shell_word(&command, report->file);
	buffer_printf(&command, "%s%s", buffer_text(&report->selection),
		      buffer_text(&report->window));
	if (*rest)
		buffer_printf(&command, " %s", rest);
	layout_print_labelled(&report->terminal, STYLE_BOLD, "Next", indent, command.data);
}

struct buckets phrase_activity_buckets(const struct report *report)
{
	return buckets_even(report->focus->wall_start_ts, report->focus->wall_end_ts,
			    ACTIVITY_BUCKETS);
}

void phrase_print_fact(const struct report *report, size_t indent, const char *label,
		       const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	if (vasprintf(&text, format, arguments) >= 0) {
		layout_print_labelled(&report->terminal, STYLE_BOLD, label, indent, text);
		free(text);
	}
	va_end(arguments);
}

size_t phrase_add_drawing(const struct report *report, struct table *table, const char *name,
			  const char *heading, size_t most)
{
	size_t width = report->terminal.width, used = output_text_width(table) + 3;

	table_add_column(
		table,
		(struct column){ .name = name, .heading = heading, .audience = AUDIENCE_TEXT });
	if (!width)
		return most;
	return MIN(MAX(width > used ? width - used : 0, LEAST_DRAWING_WIDTH), most);
}

void phrase_add_bars(const struct report *report, struct table *table, const char *column,
		     double whole)
{
	size_t width = phrase_add_drawing(report, table, "bar", "", BAR_WIDTH);
	AUTO(buffer) struct buffer bar = { 0 };
	double largest = 0;

	for (size_t row = 0; row < table->rows.count; row++)
		largest = fmax(largest, table_real(table, row, column));
	for (size_t row = 0; row < table->rows.count && largest > 0; row++) {
		buffer_truncate(&bar, 0);
		chart_add_bar(&bar, &report->terminal,
			      table_real(table, row, column) / (whole > 0 ? whole : largest),
			      width);
		while (bar.size && bar.data[bar.size - 1] == ' ')
			buffer_truncate(&bar, bar.size - 1);
		table_set(table, row, "bar", cell_slice(buffer_slice(&bar)));
	}
}

void phrase_add_exits(struct table *table)
{
	table_add_column(table, (struct column){ .name = "status",
						 .audience = AUDIENCE_TEXT,
						 .hide_if_empty = true });
	for (size_t row = 0; row < table->rows.count; row++)
		table_set(table, row, "status", cell_text(phrase_exit(table, row).text));
}
