#include "analyzer/live/stream.h"

#include <sys/param.h>

#include "common/base/text.h"

#define MAX_THREADS 100

/* Appends the row as a JSON object without its closing brace, so that members can be added. */
static void add_object(struct buffer *out, const struct table *table, size_t row)
{
	const char *separator = "{";

	for (size_t i = 0; i < table->columns.count; i++) {
		const struct column *column = &table->columns.items[i];
		struct cell cell = table->rows.items[row][i];

		if (column->audience == AUDIENCE_TEXT)
			continue;
		buffer_printf(out, "%s\"%s\":", separator, column->name);
		separator = ",";
		if (cell.type == CELL_TEXT)
			text_add_json(out, cell.bytes);
		else if (cell.type == CELL_NULL)
			buffer_add_text(out, "null");
		else
			cell_add_exact(out, cell, column->unit);
	}
}

static void add_rows(struct buffer *out, const struct table *table, size_t first, size_t end)
{
	buffer_printf(out, ",\"%s\":[", table->name);
	for (size_t row = first; row < end; row++) {
		add_object(out, table, row);
		buffer_add_text(out, row + 1 < end ? "}," : "}");
	}
	buffer_add_char(out, ']');
}

static void add_this_second(struct buffer *out, const struct table *live_events,
			    const struct frame *frame)
{
	size_t first = live_events->rows.count;

	while (first &&
	       table_integer(live_events, first - 1, "time_ns") > frame->time_ns - frame->dur)
		first--;
	add_rows(out, live_events, first, live_events->rows.count);
}

static void add_functions(struct buffer *out, const struct monitor *monitor,
			  const struct table *functions)
{
	buffer_add_text(out, ",\"functions\":[");
	for (size_t row = 0; row < functions->rows.count; row++) {
		const uint32_t *counts =
			monitor->functions.items[row].counts[monitor->second % MONITOR_SECONDS];
		const char *separator = "";

		buffer_add_text(out, row ? "," : "");
		add_object(out, functions, row);
		buffer_add_text(out, ",\"histogram\":[");
		for (int power = 0; power < MONITOR_POWERS; power++) {
			if (!counts[power])
				continue;
			buffer_printf(out, "%s{\"low_ns\":%lld,\"high_ns\":%lld,\"count\":%u}",
				      separator, 1LL << power, 2LL << power, counts[power]);
			separator = ",";
		}
		buffer_add_text(out, "]}");
	}
	buffer_add_char(out, ']');
}

void stream_add_frame(struct buffer *line, const struct monitor *monitor, const struct frame *frame)
{
	buffer_printf(line,
		      "{\"version\":1,\"ts\":%lld,\"time_ns\":%lld,\"dur\":%lld,\"running\":%.4f,"
		      "\"runnable\":%.4f,\"lost\":%lld,\"warnings\":[",
		      (long long)monitor->second_ts + frame->dur, (long long)frame->time_ns,
		      (long long)frame->dur, frame->running, frame->runnable,
		      (long long)monitor->lost_events);
	ARRAY_EACH(warning, monitor->warnings) {
		buffer_add_text(line, warning == monitor->warnings.items ? "" : ",");
		text_add_json(line, slice_of(*warning));
	}
	buffer_add_char(line, ']');
	add_rows(line, frame->cpus, 0, frame->cpus->rows.count);
	add_rows(line, frame->threads, 0, MIN(frame->threads->rows.count, MAX_THREADS));
	add_functions(line, monitor, frame->functions);
	add_this_second(line, frame->lifecycle, frame);
	add_this_second(line, frame->slow_calls, frame);
	buffer_add_text(line, "}\n");
}

void stream_print_frame(FILE *stream, const struct monitor *monitor, const struct frame *frame)
{
	AUTO(buffer) struct buffer line = { 0 };

	stream_add_frame(&line, monitor, frame);
	fputs(buffer_text(&line), stream);
}

void stream_print_event(FILE *stream, enum format format, const struct monitor *monitor,
			const struct live_event *live_event)
{
	AUTO(table) struct table *table = live_events_table("live_event");
	AUTO(buffer) struct buffer line = { 0 };

	live_events_add(table, monitor, live_event);
	if (format == FORMAT_JSON) {
		add_object(&line, table, 0);
		buffer_add_char(&line, '}');
	} else {
		buffer_printf(&line, "%12.6f %7d %-6s ", table_real(table, 0, "time_ns") / 1e9,
			      live_event->tid, live_event->kind);
		text_add_printable(&line, slice_of(table_text(table, 0, "what")));
	}
	fprintf(stream, "%s\n", line.data);
}
