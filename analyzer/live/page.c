#include "analyzer/live/page.h"

#include <math.h>
#include <sys/param.h>

#include "analyzer/render/chart.h"
#include "analyzer/render/layout.h"
#include "analyzer/render/output.h"
#include "common/base/units.h"

#define LABEL_WIDTH 10
#define CHART_ROWS 2
#define CPU_CELL_WIDTH 25
#define MAX_CPU_LINES 4
#define MAX_HEAT_LINES 6

struct page {
	const struct terminal *terminal;
	const struct monitor *monitor;
	const struct page_options *options;
	int64_t second;	       /* the one shown */
	size_t seconds, width; /* of a chart */
	size_t lines_left;
};

static void print_line(struct page *page, struct buffer *line)
{
	if (page->lines_left) {
		page->lines_left--;
		fprintf(page->terminal->stream, "%s\n", buffer_text(line));
	}
	buffer_truncate(line, 0);
}

/* Where in the history the second in column `index` is, or -1 before the start. */
static int slot_of(const struct page *page, size_t index)
{
	int64_t second = page->second - (int64_t)(page->seconds - 1 - index);

	return second < 0 || second <= page->monitor->second - MONITOR_SECONDS
		       ? -1
		       : (int)(second % MONITOR_SECONDS);
}

static void print_history(struct page *page, size_t cpus)
{
	double wanted[MONITOR_SECONDS] = { 0 }, running[MONITOR_SECONDS] = { 0 },
	       max = (double)cpus;
	const struct series series[] = {
		{ "wanted", wanted, page->seconds, CHART_ROWS, .style = STYLE_PLAIN },
		{ "running", running, page->seconds, CHART_ROWS, .style = STYLE_PLAIN }
	};
	AUTO(buffer) struct buffer line = { 0 };

	for (size_t i = 0; i < page->seconds; i++) {
		int slot = slot_of(page, i);

		running[i] = slot < 0 ? 0 : page->monitor->running[slot];
		wanted[i] = slot < 0 ? 0 : running[i] + page->monitor->runnable[slot];
		max = fmax(max, round(wanted[i]));
	}
	for (size_t row = 0; row < LENGTH_OF(series) * CHART_ROWS; row++) {
		buffer_printf(&line, "%-*s", LABEL_WIDTH,
			      row % CHART_ROWS ? "" : series[row / CHART_ROWS].label);
		chart_add_blocks(&line, page->terminal, &series[row / CHART_ROWS], max,
				 row % CHART_ROWS, page->width);
		if (row % CHART_ROWS == 0)
			buffer_printf(&line, " %.0f", max);
		print_line(page, &line);
	}
}

/* Each CPU gets a bar, or a single character if there are too many CPUs for bars. */
static void print_cpus(struct page *page, const struct table *cpus)
{
	size_t across = MAX(page->terminal->width / CPU_CELL_WIDTH, 1), count = cpus->rows.count;
	AUTO(mem) double *loads = mem_new(count, sizeof(*loads));
	AUTO(buffer) struct buffer line = { 0 };

	for (size_t i = 0; i < count; i++)
		loads[i] = table_get(cpus, i, "busy").type ? table_real(cpus, i, "busy") : NAN;
	if (count > across * MAX_CPU_LINES) {
		buffer_printf(&line, "%-*s", LABEL_WIDTH, "cpus");
		chart_add_strip(&line, page->terminal, loads, count, MIN(count, page->width));
		print_line(page, &line);
		return;
	}
	for (size_t i = 0; i < count; i++) {
		buffer_printf(&line, "cpu %-3d", (int)table_integer(cpus, i, "cpu"));
		buffer_printf(&line, isnan(loads[i]) ? "   ?  " : " %3.0f%% ", 100 * loads[i]);
		chart_add_bar(&line, page->terminal, loads[i], CPU_CELL_WIDTH - 15);
		buffer_add_text(&line, "  ");
		if ((i + 1) % across == 0 || i + 1 == count)
			print_line(page, &line);
	}
}

static void print_heat_row(struct page *page, const struct live_function *function, int low,
			   int high)
{
	double shares[MONITOR_SECONDS] = { 0 };
	AUTO(buffer) struct buffer line = { 0 };

	for (size_t i = 0; i < page->seconds; i++) {
		int slot = slot_of(page, i);
		double here = 0, all = 0;

		for (int power = 0; slot >= 0 && power < MONITOR_POWERS; power++) {
			all += function->counts[slot][power];
			here += power >= low && power < high ? function->counts[slot][power] : 0;
		}
		/* One slow call among thousands is what the user is looking for. */
		shares[i] = here ? fmax(here / all, 0.2) : 0;
	}
	buffer_printf(&line, "%*s+ ", LABEL_WIDTH - 2, units_duration(1LL << low).text);
	chart_add_strip(&line, page->terminal, shares, page->seconds, page->width);
	print_line(page, &line);
}

static void print_function(struct page *page, const struct table *functions, size_t row,
			   size_t lines)
{
	const struct live_function *function = &page->monitor->functions.items[row];
	int64_t count = table_integer(functions, row, "count");
	int low = MONITOR_POWERS, high = 0;
	AUTO(buffer) struct buffer line = { 0 };

	for (size_t at = 0; at < (size_t)MONITOR_SECONDS * MONITOR_POWERS; at++) {
		if (function->counts[at / MONITOR_POWERS][at % MONITOR_POWERS]) {
			low = MIN(low, (int)(at % MONITOR_POWERS));
			high = MAX(high, (int)(at % MONITOR_POWERS) + 1);
		}
	}
	buffer_add_char(&line, PAGE_HEADING);
	cell_add_display(&line, cell_text(function->name), UNIT_PLAIN);
	buffer_printf(&line, "   %s calls", units_count(count).text);
	if (count)
		buffer_printf(
			&line, "   mean %s   max %s",
			units_duration(table_integer(functions, row, "total_ns") / count).text,
			units_duration(table_integer(functions, row, "max_ns")).text);
	print_line(page, &line);

	int step = lines && high > low ? howmany(high - low, (int)lines) : 0;

	for (int band = step ? howmany(high - low, step) : 0; band-- > 0;)
		print_heat_row(page, function, low + band * step, low + (band + 1) * step);
}

/* Prints the rows that pass the filter, ordered by `sort`, or the newest first if that is NULL. */
static void print_table(struct page *page, const struct table *table, const char *name_column,
			const char *sort, size_t lines)
{
	AUTO(table) struct table *shown = table_new(table->name, NULL);

	lines = MIN(lines, page->lines_left);
	ARRAY_EACH(column, table->columns)
		table_add_column(shown, *column);
	for (size_t row = 0; row < table->rows.count; row++)
		if (strcasestr(table_text(table, row, name_column), page->options->filter))
			table_add_row(shown, table->rows.items[row]);
	table_sort(shown, sort ? sort : "time_ns:desc", &(struct error){ 0 });
	if (lines < 2 || (!shown->rows.count && !sort))
		return;
	table_limit(shown, lines - 1);
	shown->omitted = 0;
	fputc(PAGE_HEADING, page->terminal->stream);
	output_text(page->terminal, shown);
	page->lines_left -= shown->rows.count + 1;
}

void page_print(const struct terminal *terminal, const struct monitor *monitor,
		const struct frame *frame, const struct page_options *options)
{
	size_t width =
		MIN(MAX(terminal->width, LABEL_WIDTH + 16) - LABEL_WIDTH - 6, MONITOR_SECONDS);
	struct page page = { terminal,
			     monitor,
			     options,
			     frame->second,
			     options->whole_window ? MONITOR_SECONDS : width,
			     width,
			     options->height };
	size_t functions = frame->functions->rows.count;

	print_history(&page, frame->cpus->rows.count);
	print_cpus(&page, frame->cpus);

	size_t each = functions ? page.lines_left * 2 / 5 / functions : 0,
	       room = page.lines_left / 2;

	for (size_t row = 0; row < MIN(functions, room); row++)
		print_function(&page, frame->functions, row,
			       MIN(each ? each - 1 : 0, MAX_HEAT_LINES));
	print_table(&page, frame->slow_calls, "name", NULL, page.lines_left / 3);
	print_table(&page, frame->threads, "thread", options->sort,
		    page.lines_left - MIN(page.lines_left / 3, frame->lifecycle->rows.count + 1));
	print_table(&page, frame->lifecycle, "name", NULL, page.lines_left);
}
