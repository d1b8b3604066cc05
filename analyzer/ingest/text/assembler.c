#include "analyzer/ingest/text/assembler.h"

#include "analyzer/ingest/span.h"
#include "analyzer/ingest/text/pattern.h"

/* An event has at most two names, and each may hold 15 newlines. */
#define MAX_FIELD_LINES 31

/* Turns the text of a write to trace_marker into its event. */
static void interpret_marker(struct assembler *assembler, struct reorder_slot *slot)
{
	struct event *event = &slot->event;
	struct marker marker;
	enum marker_line line =
		marker_read(&assembler->markers, event->tid, event->mark.text, &marker);

	if (line == MARKER_LINE_FOREIGN) {
		span_or_mark(event->mark.text, event);
	} else if (line != MARKER_LINE_WHOLE) {
		event->type = EVENT_OTHER;
	} else if (marker.kind == MARKER_SELF || marker.kind == MARKER_COMMAND) {
		event->type = EVENT_SCOPE;
		event->scope.pid = event->tid;
		event->scope.role = marker.kind == MARKER_COMMAND ? SCOPE_COMMAND : SCOPE_SELF;
	} else if (marker.kind == MARKER_USER) {
		buffer_truncate(&slot->bytes, 0);
		buffer_add(&slot->bytes, marker.text.data, marker.text.size);
		buffer_add(&slot->bytes, marker.data.data, marker.data.size);
		event->mark.tid = marker.tid ? marker.tid : event->tid;
		event->mark.text = (struct slice){ slot->bytes.data, marker.text.size };
		if (marker.data.data)
			event->mark.data =
				slice_after(buffer_slice(&slot->bytes), marker.text.size);
	} else {
		event->type = marker.kind == MARKER_START ? EVENT_START : EVENT_STOP;
	}
}

enum outcome {
	ADDED,
	UNREADABLE,
	TOO_LATE
};

static enum outcome add_event(struct assembler *assembler, const struct columns *columns,
			      const struct body_kind *kind, const struct thief_event *thief,
			      struct slice body)
{
	notices_before_event(assembler->notices, columns->cpu, columns->ts, assembler->reorder);
	struct reorder_slot *slot = reorder_buffer_prepare(assembler->reorder);
	struct event *event = &slot->event;

	event->ts = columns->ts;
	event->type = kind->type;
	/* A wake-up is made with interrupts off, so such flags are a converter's placeholder. */
	event->context = columns->allows_interrupts && kind->type >= EVENT_WAKING &&
					 kind->type <= EVENT_WAKEUP_NEW
				 ? CONTEXT_UNKNOWN
				 : columns->context;
	event->cpu = columns->cpu;
	event->tid = columns->tid;
	event->pid = columns->pid;
	if (thief)
		thief_event_fill(thief, event);
	if (kind->parse) {
		buffer_add(&slot->bytes, body.data, body.size);
		if (!kind->parse(buffer_slice(&slot->bytes), slot))
			return UNREADABLE;
	}
	assembler->has_switches |= kind->type == EVENT_SWITCH;
	if (kind->type == EVENT_SWITCH)
		state_observe(&assembler->states, slot->state_code, event);
	else if (kind->type == EVENT_MARK)
		interpret_marker(assembler, slot);
	assembler->has_events = true;
	return reorder_buffer_add(assembler->reorder) ? ADDED : TOO_LATE;
}

static void open_event(struct assembler *assembler, const struct body_kind *kind,
		       struct event_name *name, struct slice line, struct slice body)
{
	struct open_event *open = &assembler->open;

	open->kind = kind;
	open->name = name;
	open->columns = assembler->last_columns;
	open->line_number = assembler->line_number;
	open->line_count = 1;
	buffer_truncate(&open->first_line, 0);
	buffer_add(&open->first_line, line.data, MIN(line.size, REJECTS_KEPT_BYTES));
	buffer_truncate(&open->body, 0);
	buffer_add(&open->body, body.data, body.size);
}

static void extend_event(struct open_event *open, struct slice line)
{
	buffer_add_char(&open->body, '\n');
	buffer_add(&open->body, line.data, line.size);
}

/* Rejects the lines that were joined to an event, once it is clear that it cannot be read. */
static void reject_continuation_lines(struct assembler *assembler)
{
	struct slice rest = buffer_slice(&assembler->open.body);
	int64_t number = assembler->open.line_number;

	for (slice_cut_line(&rest); rest.size;) {
		struct slice line = slice_cut_line(&rest);

		number++;
		if (slice_skip_blanks(line).size)
			rejects_add(assembler->rejects, REJECT_UNREADABLE, number, line);
	}
}

static void end_open_event(struct assembler *assembler, enum outcome outcome)
{
	struct open_event *open = &assembler->open;

	if (outcome != ADDED)
		rejects_add(assembler->rejects,
			    outcome == TOO_LATE ? REJECT_TOO_LATE : REJECT_UNREADABLE,
			    open->line_number, buffer_slice(&open->first_line));
	else if (open->name)
		open->name->count++;
	if (outcome == UNREADABLE)
		reject_continuation_lines(assembler);
	if (outcome == UNREADABLE && open->kind->type == EVENT_SWITCH)
		notices_add_loss(assembler->notices, open->columns.cpu, 1);
	open->kind = NULL;
}

static enum outcome add_open_event(struct assembler *assembler)
{
	return add_event(assembler, &assembler->open.columns, assembler->open.kind, NULL,
			 buffer_slice(&assembler->open.body));
}

static void close_event(struct assembler *assembler)
{
	if (assembler->open.kind)
		end_open_event(assembler, add_open_event(assembler));
}

/* A damaged line must not vanish into the mark before it. */
static bool resembles_event(struct slice line)
{
	return slice_contains(line, " sched_") || slice_contains(line, "_pid=") ||
	       slice_contains(line, " ==> ") || slice_contains(line, " target_cpu=");
}

static bool continue_event(struct assembler *assembler, struct slice line)
{
	struct open_event *open = &assembler->open;
	struct slice function;

	if (!open->kind && assembler->has_events && assembler->last_columns.is_perf &&
	    body_parse_frame(line, &function))
		open_event(assembler, body_kind_of(slice_of("kernel_stack")), NULL, line,
			   slice_of(""));
	if (!open->kind || open->body.size + line.size > ASSEMBLER_MAX_BYTES)
		return false;
	if (open->kind->shape == BODY_FRAMES) {
		if (!body_parse_frame(line, &function))
			return false;
		if (function.size)
			extend_event(open, function);
		return true;
	}
	if (open->kind->shape == BODY_FREE_TEXT && resembles_event(line))
		return false;
	extend_event(open, line);
	if (open->kind->shape == BODY_FIELDS) {
		enum outcome outcome = add_open_event(assembler);

		if (outcome != UNREADABLE || ++open->line_count == MAX_FIELD_LINES)
			end_open_event(assembler, outcome);
	}
	return true;
}

static void read_stray_line(struct assembler *assembler, struct slice line, int64_t number)
{
	if (continue_event(assembler, line))
		return;
	close_event(assembler);
	if (slice_skip_blanks(line).size)
		rejects_add(assembler->rejects, REJECT_UNREADABLE, number, line);
}

/* The last `kept` bytes of the fragments belong to the next line; the others stand alone. */
static void release_fragments(struct assembler *assembler, size_t kept)
{
	struct slice rest = buffer_slice(&assembler->fragments);

	while (rest.size && rest.size != kept)
		read_stray_line(assembler, slice_cut_line(&rest), assembler->fragments_from++);
	buffer_truncate(&assembler->fragments, 0);
}

static void hold_fragment(struct assembler *assembler, struct slice line)
{
	if (assembler->fragments.size > 4 * COLUMNS_NAME_WIDTH)
		release_fragments(assembler, 0);
	if (!assembler->fragments.size)
		assembler->fragments_from = assembler->line_number;
	buffer_add(&assembler->fragments, line.data, line.size);
	buffer_add_char(&assembler->fragments, '\n');
}

static void finish_earlier_lines(struct assembler *assembler, size_t kept)
{
	release_fragments(assembler, kept);
	close_event(assembler);
}

/* With --show-lost-events and the like, perf prints its own records among the events. */
static bool read_perf_record(struct assembler *assembler, const struct columns *columns)
{
	union capture count;

	if (pattern_match(columns->rest, "PERF_RECORD_LOST lost %d", &count))
		notices_add_loss(assembler->notices, columns->cpu, count.number);
	return slice_starts_with(columns->rest, "PERF_RECORD_");
}

void assembler_add_event_line(struct assembler *assembler, int64_t number, struct slice line,
			      const struct columns *columns)
{
	struct slice body;

	assembler->line_number = number;
	if (unlikely(assembler->fragments.size || assembler->open.kind))
		finish_earlier_lines(assembler, columns_missing_name_bytes(columns));
	assembler->last_columns = *columns;
	if (columns->is_perf && read_perf_record(assembler, columns))
		return;

	struct event_name *name = event_names_find(&assembler->names, columns, &body);

	if (unlikely(!name)) {
		rejects_add(assembler->rejects, REJECT_UNREADABLE, assembler->line_number, line);
		return;
	}
	if (name->kind->shape == BODY_FIELDS) {
		enum outcome outcome = add_event(assembler, columns, name->kind, name->thief, body);

		name->count += outcome == ADDED;
		if (unlikely(outcome == TOO_LATE))
			rejects_add(assembler->rejects, REJECT_TOO_LATE, assembler->line_number,
				    line);
		if (outcome != UNREADABLE)
			return;
	}
	open_event(assembler, name->kind, name, line, body);
}

void assembler_add_other_line(struct assembler *assembler, int64_t number, struct slice line)
{
	assembler->line_number = number;
	if (line.size < COLUMNS_NAME_WIDTH) {
		hold_fragment(assembler, line);
	} else {
		release_fragments(assembler, 0);
		read_stray_line(assembler, line, number);
	}
}

void assembler_flush(struct assembler *assembler)
{
	finish_earlier_lines(assembler, 0);
}

void assembler_cleanup(struct assembler *assembler)
{
	buffer_cleanup(&assembler->open.body);
	buffer_cleanup(&assembler->open.first_line);
	buffer_cleanup(&assembler->fragments);
	event_names_cleanup(&assembler->names);
	marker_reader_cleanup(&assembler->markers);
}
