#include "tests/unit/analyzer/ingest/events.h"

#include <inttypes.h>

#include "analyzer/ingest/jsonl/fields.h"
#include "analyzer/ingest/jsonl/writer.h"
#include "analyzer/ingest/source.h"

static void add_event(struct buffer *out, const struct event *event)
{
	const char *last_common = event_type_is_timed(event->type) ? "\"context\":" : "\"type\":";
	AUTO(buffer) struct buffer line = { 0 };
	bool is_quoted = false;

	jsonl_add_event(&line, 0, event);
	buffer_add_text(out, line_types[event->type].name);
	for (const char *at = strpbrk(strstr(line.data, last_common), ",}"); at[1] != '\n'; at++) {
		if (*at == '\\' && at[1] == '"')
			buffer_add_char(out, *++at);
		else if (*at == '"')
			is_quoted = !is_quoted;
		else
			buffer_add_char(out, *at == ',' && !is_quoted ? ' ' : *at);
	}
}

void assert_event(const struct event *event, const char *expected, const char *file, int line)
{
	AUTO(buffer) struct buffer text = { 0 };

	add_event(&text, event);
	assert_text(buffer_text(&text), expected, "the event", file, line);
}

void events_add_line(struct buffer *out, const struct event *event)
{
	if (event_type_is_timed(event->type) && event->cpu == EVENT_NO_CPU)
		buffer_printf(out, "%" PRId64 " ", event->ts);
	else if (event_type_is_timed(event->type))
		buffer_printf(out, "%" PRId64 "@%d ", event->ts, event->cpu);
	add_event(out, event);
	buffer_add_char(out, '\n');
}

void events_expect_buffered(struct reorder_buffer *reorder, const char *expected)
{
	AUTO(buffer) struct buffer lines = { 0 };

	for (struct reorder_slot *slot; (slot = reorder_buffer_take(reorder));)
		events_add_line(&lines, &slot->event);
	ASSERT_TEXT(buffer_text(&lines), expected);
}

struct trace_text trace_text_read(struct slice bytes)
{
	AUTO(fd) int fd = memory_file(bytes);
	AUTO(source) struct source *source = NULL;
	struct trace_text trace = { 0 };
	const struct event *event;
	struct error err = { 0 };
	int rc = source_open(fd, "input", &source, &err);

	while (rc >= 0 && (rc = source_next(source, &event, &err)) > 0) {
		CU_ASSERT(source_progress(source) >= 0 && source_progress(source) <= 1);
		events_add_line(event_type_is_timed(event->type) ? &trace.timed : &trace.untimed,
				event);
	}
	if (rc < 0)
		buffer_printf(&trace.error, "%s; %s", err.text, err.remedy);
	return trace;
}

void trace_text_cleanup(struct trace_text *trace)
{
	buffer_cleanup(&trace->timed);
	buffer_cleanup(&trace->untimed);
	buffer_cleanup(&trace->error);
}

void trace_expect_events(struct slice bytes, const char *expected)
{
	AUTO(trace_text) struct trace_text trace = trace_text_read(bytes);

	ASSERT_TEXT(buffer_text(&trace.error), "");
	ASSERT_TEXT(buffer_text(&trace.timed), expected);
}

void trace_expect_untimed(struct slice bytes, const char *part)
{
	AUTO(trace_text) struct trace_text trace = trace_text_read(bytes);

	ASSERT_TEXT(buffer_text(&trace.error), "");
	ASSERT_CONTAINS(buffer_text(&trace.untimed), part);
}

void trace_expect_error(struct slice bytes, const char *part)
{
	AUTO(trace_text) struct trace_text trace = trace_text_read(bytes);

	ASSERT_CONTAINS(buffer_text(&trace.error), part);
}
