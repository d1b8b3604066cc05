#include "analyzer/ingest/span.h"

/* The length of a leading "B|123", or 0. */
static size_t prefix_size(struct slice line)
{
	size_t at = 2;

	if (line.size < 3 || line.data[1] != '|')
		return 0;
	while (at < line.size && line.data[at] >= '0' && line.data[at] <= '9')
		at++;
	return at > 2 && (at == line.size || line.data[at] == '|') ? at : 0;
}

static void set_span(struct event *event, enum event_type type, struct slice name)
{
	event->type = type;
	memset(&event->call, 0, sizeof(event->call));
	event->call.function = name;
	event->call.is_span = true;
}

void span_or_mark(struct slice line, struct event *event)
{
	while (line.size && (line.data[line.size - 1] == '\n' || !line.data[line.size - 1]))
		line.size--;
	size_t prefix = prefix_size(line);

	if (prefix && prefix < line.size && line.data[0] == 'B') {
		set_span(event, EVENT_CALL_ENTER,
			 (struct slice){ line.data + prefix + 1, line.size - prefix - 1 });
	} else if ((prefix && line.data[0] == 'E') || slice_equals(line, "E") ||
		   slice_equals(line, "E|")) {
		set_span(event, EVENT_CALL_EXIT, (struct slice){ 0 });
	} else {
		event->type = EVENT_MARK;
		event->mark.tid = event->tid;
		event->mark.text = line;
		event->mark.data = (struct slice){ 0 };
	}
}
