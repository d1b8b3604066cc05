/*
 * Most events are one line, and go straight into the reorder buffer. The others are held open until
 * a line comes that is not theirs:
 *
 *     ls-7 [002] 5.1: bprint: fig: cpu=0             free text, which may go on
 *      gid=4
 *     ls-7 [002] 5.2: <stack trace>                  a function on each following line
 *      => schedule
 *     ls-7 [002] 5.3: sched_waking: comm=two         a name with a newline in it
 *     lines pid=9 prio=120 target_cpu=001
 */
#include "analyzer/ingest/text/source.h"

#include <inttypes.h>

#include "analyzer/ingest/lines.h"
#include "analyzer/ingest/span.h"
#include "analyzer/ingest/task_state.h"
#include "analyzer/ingest/text/event_names.h"
#include "analyzer/ingest/text/notices.h"
#include "analyzer/ingest/text/pattern.h"
#include "analyzer/ingest/text/rejects.h"
#include "analyzer/ingest/text/systrace.h"
#include "common/tracefile/facts.h"
#include "common/tracefile/marker.h"

/* How far the first event may be. A page has its viewer first. */
#define MAX_PREAMBLE_BYTES (1 << 20)
#define MAX_PAGE_PREAMBLE_BYTES (64 << 20)
/* Two names of 15 newlines each. */
#define MAX_FIELD_LINES 31

struct open_event {
	const struct body_kind *kind; /* NULL: none is open */
	struct event_name *name;      /* NULL for perf's stacks, which are no events of their own */
	struct head head;	      /* without its slices */
	struct buffer body;
	struct buffer first_line;
	int64_t line_number, line_count;
};

struct text_source {
	struct source source;
	char *name;
	struct lines lines;
	bool ended, begun, from_perf, in_ticks;
	enum page_place page;
	struct head last_head;
	struct open_event open;
	/* Short lines that may be the start of the name on the next line. */
	struct buffer fragments;
	int64_t fragments_from;

	struct reorder_buffer reorder;
	struct event_names names;
	struct notices notices;
	struct rejects rejects;
	struct state_evidence states;
	struct marker_reader markers;
};

/* Turns the text of a write to trace_marker into its event. */
static void interpret_marker(struct text_source *text, struct reorder_slot *slot)
{
	struct event *event = &slot->event;
	struct marker marker;
	enum marker_line line = marker_read(&text->markers, event->tid, event->mark.text, &marker);

	if (line == MARKER_LINE_FOREIGN) {
		span_or_mark(event->mark.text, event);
	} else if (line != MARKER_LINE_WHOLE || marker.kind == MARKER_COMMAND) {
		event->type = EVENT_OTHER;
	} else if (marker.kind == MARKER_SELF) {
		event->type = EVENT_SCOPE;
		event->scope.pid = event->tid;
		event->scope.role = SCOPE_SELF;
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

static enum outcome add_event(struct text_source *text, const struct head *head,
			      const struct body_kind *kind, struct slice body)
{
	notices_before_event(&text->notices, head->cpu, head->ts, &text->reorder);
	struct reorder_slot *slot = reorder_buffer_prepare(&text->reorder);
	struct event *event = &slot->event;

	event->ts = head->ts;
	event->type = kind->type;
	event->context = head->context;
	event->cpu = head->cpu;
	event->tid = head->tid;
	event->pid = head->pid;
	if (kind->parse) {
		buffer_add(&slot->bytes, body.data, body.size);
		if (!kind->parse(buffer_slice(&slot->bytes), slot))
			return UNREADABLE;
	}
	if (kind->type == EVENT_SWITCH)
		state_observe(&text->states, slot->note, event);
	else if (kind->type == EVENT_MARK)
		interpret_marker(text, slot);
	text->begun = true;
	return reorder_buffer_add(&text->reorder) ? ADDED : TOO_LATE;
}

static void open_event(struct text_source *text, const struct body_kind *kind,
		       struct event_name *name, struct slice line, struct slice body)
{
	struct open_event *open = &text->open;

	open->kind = kind;
	open->name = name;
	open->head = text->last_head;
	open->line_number = text->lines.number;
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

/* The lines that were taken for the rest of an event that never became whole. */
static void reject_followers(struct text_source *text)
{
	struct slice rest = buffer_slice(&text->open.body);
	int64_t number = text->open.line_number;

	for (slice_cut_line(&rest); rest.size;) {
		struct slice line = slice_cut_line(&rest);

		number++;
		if (slice_skip_blanks(line).size)
			rejects_add(&text->rejects, REJECT_UNREADABLE, number, line);
	}
}

static void settle_event(struct text_source *text, enum outcome outcome)
{
	struct open_event *open = &text->open;

	if (outcome != ADDED)
		rejects_add(&text->rejects,
			    outcome == TOO_LATE ? REJECT_TOO_LATE : REJECT_UNREADABLE,
			    open->line_number, buffer_slice(&open->first_line));
	else if (open->name)
		open->name->count++;
	if (outcome == UNREADABLE)
		reject_followers(text);
	if (outcome == UNREADABLE && open->kind->type == EVENT_SWITCH)
		notices_add_loss(&text->notices, open->head.cpu, 1);
	open->kind = NULL;
}

static enum outcome add_open_event(struct text_source *text)
{
	return add_event(text, &text->open.head, text->open.kind, buffer_slice(&text->open.body));
}

static void close_event(struct text_source *text)
{
	if (text->open.kind)
		settle_event(text, add_open_event(text));
}

/* A damaged line must not vanish into the mark before it. */
static bool resembles_event(struct slice line)
{
	return slice_contains(line, " sched_") || slice_contains(line, "_pid=") ||
	       slice_contains(line, " ==> ") || slice_contains(line, " target_cpu=");
}

static bool continue_event(struct text_source *text, struct slice line)
{
	struct open_event *open = &text->open;
	struct slice function;

	if (!open->kind && text->begun && text->last_head.is_perf &&
	    body_parse_frame(line, &function))
		open_event(text, body_kind_of(slice_of("kernel_stack")), NULL, line, slice_of(""));
	if (!open->kind || open->body.size + line.size > TEXT_MAX_LINE_BYTES)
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
		enum outcome outcome = add_open_event(text);

		if (outcome != UNREADABLE || ++open->line_count == MAX_FIELD_LINES)
			settle_event(text, outcome);
	}
	return true;
}

static void read_stray_line(struct text_source *text, struct slice line, int64_t number)
{
	if (continue_event(text, line))
		return;
	close_event(text);
	if (slice_skip_blanks(line).size)
		rejects_add(&text->rejects, REJECT_UNREADABLE, number, line);
}

/* The last `kept` bytes of the fragments belong to the next line; the others stand alone. */
static void release_fragments(struct text_source *text, size_t kept)
{
	struct slice rest = buffer_slice(&text->fragments);

	while (rest.size && rest.size != kept)
		read_stray_line(text, slice_cut_line(&rest), text->fragments_from++);
	buffer_truncate(&text->fragments, 0);
}

static void hold_fragment(struct text_source *text, struct slice line)
{
	if (text->fragments.size > 4 * HEAD_NAME_COLUMNS)
		release_fragments(text, 0);
	if (!text->fragments.size)
		text->fragments_from = text->lines.number;
	buffer_add(&text->fragments, line.data, line.size);
	buffer_add_char(&text->fragments, '\n');
}

static void finish_earlier_lines(struct text_source *text, size_t kept)
{
	release_fragments(text, kept);
	close_event(text);
}

/* With --show-lost-events and the like, perf prints its own records among the events. */
static bool read_perf_record(struct text_source *text, const struct head *head)
{
	union capture count;

	if (pattern_match(head->rest, "PERF_RECORD_LOST lost %d", &count))
		notices_add_loss(&text->notices, head->cpu, count.number);
	return slice_starts_with(head->rest, "PERF_RECORD_");
}

static void read_event_line(struct text_source *text, struct slice line, const struct head *head)
{
	struct slice body;

	if (unlikely(text->fragments.size || text->open.kind))
		finish_earlier_lines(text, head_missing_columns(head));
	text->last_head = *head;
	text->from_perf |= head->is_perf;
	struct event_name *name = event_names_find(&text->names, head, &body);

	if (unlikely(!name)) {
		if (!read_perf_record(text, head))
			rejects_add(&text->rejects, REJECT_UNREADABLE, text->lines.number, line);
		return;
	}
	if (name->kind->shape == BODY_FIELDS) {
		enum outcome outcome = add_event(text, head, name->kind, body);

		name->count += outcome == ADDED;
		if (unlikely(outcome == TOO_LATE))
			rejects_add(&text->rejects, REJECT_TOO_LATE, text->lines.number, line);
		if (outcome != UNREADABLE)
			return;
	}
	open_event(text, name->kind, name, line, body);
}

static void read_other_line(struct text_source *text, struct slice line)
{
	if (!text->begun && !text->page && page_begins(line)) {
		text->page = PAGE_OUTSIDE;
		page_filter(&text->page, &line);
	} else if (notices_recognise(line)) {
		finish_earlier_lines(text, 0);
		notices_read(&text->notices, line, &text->reorder);
	} else if (line.size < HEAD_NAME_COLUMNS) {
		hold_fragment(text, line);
	} else {
		release_fragments(text, 0);
		read_stray_line(text, line, text->lines.number);
	}
}

static void read_line(struct text_source *text, struct slice line)
{
	struct head head;

	if (unlikely(text->page) && !page_filter(&text->page, &line))
		return;
	if (unlikely(text->lines.too_long) && (text->begun || !page_begins(line))) {
		finish_earlier_lines(text, 0);
		rejects_add(&text->rejects, REJECT_TOO_LONG, text->lines.number, line);
		return;
	}
	slice_cut_suffix(&line, "\\n\\");
	if (unlikely(!head_parse(line, &head) || notices_is_comment(line, &head))) {
		read_other_line(text, line);
	} else if (unlikely(head.in_ticks)) {
		text->in_ticks = true;
		read_other_line(text, line);
	} else {
		read_event_line(text, line, &head);
	}
}

static const char *format_name(const struct text_source *text)
{
	if (text->page)
		return "systrace page";
	if (text->notices.from_trace_cmd)
		return "trace-cmd report text";
	return text->from_perf ? "perf script text" : "ftrace text";
}

static void finish(struct text_source *text)
{
	finish_earlier_lines(text, 0);
	notices_finish(&text->notices, &text->reorder);
	reorder_buffer_add_fact(&text->reorder, FACT_FORMAT, slice_of(format_name(text)));
	event_names_report(&text->names, &text->reorder);
	rejects_report(&text->rejects, &text->reorder);

	AUTO(buffer) struct buffer correction = { 0 };

	if (state_report(&text->states, &correction))
		reorder_buffer_add_warning(&text->reorder, buffer_slice(&correction));
	text->ended = true;
}

static int advance(struct text_source *text, struct error *err)
{
	struct slice line;
	int rc = lines_next(&text->lines, &line, err);

	if (rc < 0)
		return error_wrap(err, rc, "cannot read %s", text->name);
	if (rc)
		read_line(text, line);
	else
		finish(text);
	return 0;
}

static int text_next(struct source *source, const struct event **out, struct error *err)
{
	struct text_source *text = (struct text_source *)source;

	while (!text->ended && !reorder_buffer_is_full(&text->reorder)) {
		int rc = advance(text, err);

		if (rc < 0)
			return rc;
	}
	struct reorder_slot *slot = reorder_buffer_take(&text->reorder);

	if (!slot)
		return 0;
	if (slot->event.type == EVENT_SWITCH)
		slot->event.sched_switch.prev_state =
			state_decode(&text->states, slot->note, &slot->event);
	*out = &slot->event;
	return 1;
}

static double text_progress(const struct source *source)
{
	return stream_progress(((const struct text_source *)source)->lines.stream);
}

static void text_free(struct source *source)
{
	struct text_source *text = (struct text_source *)source;

	stream_free(text->lines.stream);
	buffer_cleanup(&text->open.body);
	buffer_cleanup(&text->open.first_line);
	buffer_cleanup(&text->fragments);
	reorder_buffer_cleanup(&text->reorder);
	event_names_cleanup(&text->names);
	rejects_cleanup(&text->rejects);
	marker_reader_cleanup(&text->markers);
	free(text->name);
	free(text);
}

static int refuse(const struct text_source *text, struct error *err)
{
	const struct buffer *examples = &text->rejects.examples[REJECT_UNREADABLE];
	const char *fault = "is not a trace that percept can read";
	const char *remedy =
		"It reads trace.dat, ftrace text, systrace pages, `perf script` output "
		"and its own JSON Lines. Record one with `percept run -- COMMAND`.";

	if (text->in_ticks) {
		fault = "counts time in clock ticks, not in seconds";
		remedy = "Record it again with trace_clock set to mono, local, global or boot.";
	} else if (text->notices.function_graph) {
		fault = "is the function_graph tracer's output, which has no scheduler events";
		remedy = "Record it again with current_tracer set to nop and the sched events on.";
	} else if (text->page) {
		fault = "is a web page with no ftrace text in it";
		remedy = "Record it again with systrace's sched category.";
	} else if (!examples->size && (text->notices.from_kernel || text->notices.from_trace_cmd)) {
		fault = "is a trace with no events";
		remedy = "Record it again with sched_switch and sched_waking on.";
	}
	error_describe(err, false, "%s %s%s%s", text->name, fault, examples->size ? ": " : "",
		       buffer_text(examples));
	return error_remedy(err, -EBADMSG, "%s", remedy);
}

int text_source_open(struct stream *stream, const char *name, struct source **out,
		     struct error *err)
{
	static const struct source_format format = { text_next, text_progress, text_free };
	struct text_source *text = mem_new(1, sizeof(*text));
	AUTO(source) struct source *source = &text->source;

	text->source.format = &format;
	text->name = mem_string(name);
	text->lines = (struct lines){ .stream = stream, .max_bytes = TEXT_MAX_LINE_BYTES };
	while (!text->begun) {
		if (text->ended ||
		    text->lines.bytes > (text->page ? MAX_PAGE_PREAMBLE_BYTES : MAX_PREAMBLE_BYTES))
			return refuse(text, err);
		int rc = advance(text, err);

		if (rc < 0)
			return rc;
	}
	*out = MOVE(source);
	return 0;
}
