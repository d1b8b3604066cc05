#include "analyzer/report/phrases.h"

#include <math.h>

#include "analyzer/render/layout.h"
#include "common/text.h"

struct units_text phrase_exit(const struct table *table, size_t row)
{
	struct cell code = table_get(table, row, "exit_code");
	int number = (int)table_integer(table, row, "exit_signal");
	struct units_text phrase = { "" };

	if (number && sigabbrev_np(number))
		snprintf(phrase.text, sizeof(phrase.text), "killed by SIG%s", sigabbrev_np(number));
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
	if (*rest)
		buffer_printf(&command, " %s", rest);
	layout_print_labelled(&report->terminal, STYLE_BOLD, "Next", indent, command.data);
}
