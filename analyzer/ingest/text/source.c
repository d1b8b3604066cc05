/* Tells events from notices and markup, line by line, and says why a file is no trace. */
#include "analyzer/ingest/text/source.h"

#include "analyzer/ingest/lines.h"
#include "analyzer/ingest/text/assembler.h"
#include "analyzer/ingest/text/pattern.h"
#include "analyzer/ingest/text/systrace.h"
#include "common/tracefile/facts.h"

/* How far into a file its first event may be. A systrace page has its viewer first. */
#define MAX_PREAMBLE_BYTES (1 << 20)
#define MAX_PAGE_PREAMBLE_BYTES (64 << 20)

struct text_source {
	struct source source;
	char *name;
	struct lines lines;
	bool ended, from_perf, in_ticks;
	enum systrace_place systrace;
	int64_t event_line_bytes; /* in lines with columns, which are no preamble */
	char *origins[2]; /* of the switches, as in columns_origin(); a second one is a fault */
	bool has_unread_switch, lacks_cpus;

	struct reorder_buffer reorder;
	struct notices notices;
	struct rejects rejects;
	struct assembler assembler;
};

static bool is_perf_line_without_cpu(struct slice line)
{
	union capture c[PATTERN_MAX_CAPTURES];

	return pattern_match(line, "%p: sched:sched_switch:", c) &&
	       !slice_contains(c[0].text, "] ");
}

static void note_origin(struct text_source *text, const struct columns *columns)
{
	struct slice origin = columns_origin(columns);

	if (!text->origins[0] || (!text->origins[1] && !slice_equals(origin, text->origins[0])))
		text->origins[text->origins[0] != NULL] = mem_copy(origin.data, origin.size);
}

static void read_other_line(struct text_source *text, struct slice line)
{
	if (!text->assembler.has_switches && slice_contains(line, "sched_switch: ") &&
	    line.data[0] != '#') {
		text->has_unread_switch = true;
		text->lacks_cpus = is_perf_line_without_cpu(line);
	}
	if (!text->assembler.has_events && !text->systrace && systrace_begins(line)) {
		text->systrace = SYSTRACE_OUTSIDE;
		systrace_filter(&text->systrace, &line);
	} else if (notices_recognise(line)) {
		assembler_flush(&text->assembler);
		notices_read(&text->notices, line, &text->reorder);
	} else if (!text->notices.function_graph || slice_contains(line, "/* sched_")) {
		assembler_add_other_line(&text->assembler, text->lines.number, line);
	}
}

static void read_line(struct text_source *text, struct slice line)
{
	struct columns columns;

	if (unlikely(text->systrace) && !systrace_filter(&text->systrace, &line))
		return;
	if (unlikely(text->lines.too_long) &&
	    (text->assembler.has_events || !systrace_begins(line))) {
		assembler_flush(&text->assembler);
		rejects_add(&text->rejects, REJECT_TOO_LONG, text->lines.number, line);
		return;
	}
	slice_cut_suffix(&line, "\\n\\");

	bool has_columns = unlikely(text->notices.function_graph)
				   ? columns_parse_graph(line, &columns)
				   : columns_parse(line, &columns);

	if (unlikely(!has_columns || notices_is_comment(line, &columns))) {
		read_other_line(text, line);
	} else if (unlikely(columns.in_ticks)) {
		text->in_ticks = true;
		read_other_line(text, line);
	} else {
		text->from_perf |= columns.is_perf;
		text->event_line_bytes += (int64_t)line.size + 1;
		if (slice_starts_with(columns.rest, "sched_switch:"))
			note_origin(text, &columns);
		assembler_add_event_line(&text->assembler, text->lines.number, line, &columns);
	}
}

static const char *format_name(const struct text_source *text)
{
	if (text->systrace)
		return "systrace page";
	if (stream_last_wrapper(text->lines.stream) == WRAPPER_JSON_TRACE)
		return "systrace JSON";
	if (text->notices.from_trace_cmd)
		return "trace-cmd report text";
	return text->from_perf ? "perf script text" : "ftrace text";
}

static void finish(struct text_source *text)
{
	assembler_flush(&text->assembler);
	notices_finish(&text->notices, &text->reorder);
	reorder_buffer_add_fact(&text->reorder, FACT_FORMAT, slice_of(format_name(text)));
	event_names_report(&text->assembler.names, &text->reorder);
	rejects_report(&text->rejects, &text->reorder);

	AUTO(buffer) struct buffer correction = { 0 };

	if (state_report(&text->assembler.states, &correction))
		reorder_buffer_add_warning(&text->reorder, buffer_slice(&correction));
	text->ended = true;
}

static int refuse_origins(const struct text_source *text, struct error *err)
{
	error_describe(err, false,
		       "%s has the switches of two machines or instances, \"%s\" and \"%s\"",
		       text->name, text->origins[0], text->origins[1]);
	return error_remedy(err, -EBADMSG,
			    "Give percept one of them: a trace.dat itself, or only its lines.");
}

static int refuse_switches(const struct text_source *text, struct error *err)
{
	if (text->lacks_cpus) {
		error_describe(err, false, "the sched_switch lines of %s lack the CPU", text->name);
		return error_remedy(err, -EBADMSG, "Print them again with perf script -F +cpu.");
	}
	error_describe(err, false, "no sched_switch line of %s can be read: %s", text->name,
		       buffer_text(&text->rejects.examples[REJECT_UNREADABLE]));
	return error_remedy(
		err, -EBADMSG,
		"Print them in the tool's default form, or give percept the trace.dat.");
}

static int advance(struct text_source *text, struct error *err)
{
	struct slice line;
	int rc = lines_next(&text->lines, &line, err);

	if (rc < 0)
		return error_wrap(err, rc, "cannot read %s", text->name);
	if (rc) {
		read_line(text, line);
		return unlikely(text->origins[1]) ? refuse_origins(text, err) : 0;
	}
	finish(text);
	return text->assembler.has_events && !text->assembler.has_switches &&
			       text->has_unread_switch
		       ? refuse_switches(text, err)
		       : 0;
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
			state_decode(&text->assembler.states, slot->state_code, &slot->event);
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
	reorder_buffer_cleanup(&text->reorder);
	assembler_cleanup(&text->assembler);
	rejects_cleanup(&text->rejects);
	free(text->origins[0]);
	free(text->origins[1]);
	free(text->name);
	free(text);
}

static int refuse(const struct text_source *text, struct error *err)
{
	const struct buffer *examples = &text->rejects.examples[REJECT_UNREADABLE];
	const char *fault = "is not a trace that percept can read";
	const char *remedy = "It reads trace.dat, ftrace text, Perfetto's traces, systrace, `perf "
			     "script` output "
			     "and its own JSON Lines. Record one with `percept run -- COMMAND`.";

	if (text->lacks_cpus)
		return refuse_switches(text, err);
	if (text->in_ticks) {
		fault = "counts time in clock ticks, not in seconds";
		remedy = "Record it again with trace_clock set to mono, local, global or boot.";
	} else if (text->notices.function_graph) {
		fault = "is the function_graph tracer's output, with no events that have a time";
		remedy = "Record it again with the sched events and the option funcgraph-abstime "
			 "on.";
	} else if (text->systrace) {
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
	text->lines = (struct lines){ .stream = stream, .max_bytes = ASSEMBLER_MAX_BYTES };
	text->assembler = (struct assembler){ .reorder = &text->reorder,
					      .notices = &text->notices,
					      .rejects = &text->rejects };
	while (!text->assembler.has_events) {
		if (text->ended ||
		    text->lines.bytes - text->event_line_bytes >
			    (text->systrace ? MAX_PAGE_PREAMBLE_BYTES : MAX_PREAMBLE_BYTES))
			return refuse(text, err);
		int rc = advance(text, err);

		if (rc < 0)
			return rc;
	}
	*out = MOVE(source);
	return 0;
}
