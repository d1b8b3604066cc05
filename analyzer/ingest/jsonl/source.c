#include "analyzer/ingest/jsonl/source.h"

#include <inttypes.h>

#include "analyzer/ingest/jsonl/decode.h"
#include "analyzer/ingest/lines.h"
#include "analyzer/ingest/text/pattern.h"
#include "common/tracefile/facts.h"

/* An object, its arrays and their items. */
#define MAX_DEPTH 8

struct jsonl_source {
	struct source source;
	char *name;
	struct lines lines;
	struct json_tokener *tokener;
	struct json_object *line;
	struct line_decoder decoder;
	bool event_waits, ended;

	bool within_session, has_counts, has_format;
	int64_t counts[EVENT_TYPE_COUNT];
};

static bool is_comment(struct slice line)
{
	return !line.size || slice_starts_with(line, "#") || slice_starts_with(line, "//");
}

bool jsonl_source_detect(struct slice head)
{
	slice_cut_prefix(&head, LINES_BYTE_ORDER_MARK);
	while (head.size && !slice_starts_with(head, "# tracer:")) {
		struct slice line = slice_skip_blanks(slice_cut_line(&head));

		slice_cut_suffix(&line, "\r");
		if (is_comment(line))
			continue;
		/* A task's name may start with a bracket too. */
		bool opens = slice_cut_prefix(&line, "[");

		opens |= slice_cut_prefix(&line, "{");
		line = slice_skip_blanks(line);
		return opens && (!line.size || line.data[0] == '"' || line.data[0] == '\'' ||
				 line.data[0] == '}' || slice_starts_with(line, "type"));
	}
	return false;
}

static int refuse_syntax(struct slice text, enum json_tokener_error fault, struct error *err)
{
	if (fault == json_tokener_continue || fault == json_tokener_success)
		error_describe(err, false, "not a whole JSON object");
	else
		error_describe(err, false, "not JSON (%s)", json_tokener_error_desc(fault));
	if (text.data[0] == '[')
		return error_remedy(err, -EBADMSG, "Put one event on each line: jq -c '.[]' FILE");
	if (text.size == 1)
		return error_remedy(err, -EBADMSG, "Put one event on each line: jq -c . FILE");
	return -EBADMSG;
}

static int parse_line(struct jsonl_source *jsonl, struct slice text, struct error *err)
{
	if (jsonl->lines.too_long)
		return error_set(err, -EBADMSG, "longer than the limit of %d MB",
				 JSONL_MAX_LINE_BYTES >> 20);
	json_object_put(jsonl->line);
	json_tokener_reset(jsonl->tokener);
	jsonl->line = json_tokener_parse_ex(jsonl->tokener, text.data, (int)text.size);
	if (!json_object_is_type(jsonl->line, json_type_object) ||
	    json_object_object_get_ex(jsonl->line, "traceEvents", NULL))
		return refuse_syntax(text, json_tokener_get_error(jsonl->tokener), err);
	if (json_tokener_get_parse_end(jsonl->tokener) < text.size)
		return error_set(err, -EBADMSG, "there is more after its JSON object");
	return 0;
}

static int check_version(struct json_object *line, struct error *err)
{
	struct json_object *version = json_object_object_get(line, "v");

	if (!version || json_object_get_double(version) == JSONL_VERSION)
		return 0;
	error_describe(err, false, "unknown version %.20s: this percept reads version %d",
		       json_object_to_json_string(version), JSONL_VERSION);
	return error_remedy(err, -EBADMSG,
			    "Read it with the percept that wrote it, or a newer one.");
}

/* 1: the line is an event. 0: it is not. */
static int read_line(struct jsonl_source *jsonl, struct slice text, struct error *err)
{
	int rc = parse_line(jsonl, text, err);

	if (rc < 0)
		return rc;
	rc = check_version(jsonl->line, err);
	if (rc < 0)
		return rc;
	const char *name = json_object_get_string(json_object_object_get(jsonl->line, "type"));

	if (!name)
		return error_set(err, -EBADMSG, "it has no \"type\"");
	for (enum event_type type = 0; type < EVENT_TYPE_COUNT; type++) {
		if (strcmp(name, line_types[type].name) != 0)
			continue;
		rc = line_decode(&jsonl->decoder, type, jsonl->line, err);
		return rc < 0 ? rc : 1;
	}
	jsonl->within_session = strcmp(name, JSONL_SESSION_START) == 0;
	if (!jsonl->within_session && strcmp(name, JSONL_SESSION_END) != 0)
		return error_set(err, -EBADMSG, "unknown type \"%.60s\"", name);
	return 0;
}

static int read_event(struct jsonl_source *jsonl, struct error *err)
{
	for (;;) {
		struct slice text;
		int rc = lines_next(&jsonl->lines, &text, err);

		if (rc <= 0)
			return rc < 0 ? error_wrap(err, rc, "cannot read %s", jsonl->name) : 0;
		text = slice_skip_blanks(text);
		if (is_comment(text))
			continue;
		rc = read_line(jsonl, text, err);
		if (rc < 0 && !err->remedy[0])
			error_advise(err,
				     "Mend or remove that line; docs/jsonl.md has the format.");
		if (rc < 0)
			return error_wrap(err, rc, "%s: line %" PRId64, jsonl->name,
					  jsonl->lines.number);
		if (rc)
			return rc;
	}
}

/* After the last line, each call gives one warning, fact or count that the file lacked. */
static bool next_implied_event(struct jsonl_source *jsonl, struct event *event)
{
	*event = (struct event){ .cpu = EVENT_NO_CPU, .tid = EVENT_UNKNOWN, .pid = EVENT_UNKNOWN };
	if (jsonl->within_session) {
		jsonl->within_session = false;
		event->type = EVENT_WARNING;
		event->fact.value =
			slice_of("This export has no session_end line, so its last events "
				 "may be missing. Export it again.");
		return true;
	}
	if (!jsonl->has_format) {
		jsonl->has_format = true;
		event->type = EVENT_FACT;
		event->fact.key = slice_of(FACT_FORMAT);
		event->fact.value = slice_of("JSON Lines");
		return true;
	}
	for (size_t type = 0; !jsonl->has_counts && type < EVENT_TYPE_COUNT; type++) {
		if (!jsonl->counts[type] || !line_types[type].kernel_name)
			continue;
		event->type = EVENT_COUNT;
		event->count.name = slice_of(line_types[type].kernel_name);
		event->count.count = jsonl->counts[type];
		jsonl->counts[type] = 0;
		return true;
	}
	return false;
}

static int jsonl_next(struct source *source, const struct event **out, struct error *err)
{
	struct jsonl_source *jsonl = (struct jsonl_source *)source;
	struct event *event = &jsonl->decoder.event;
	int rc = jsonl->event_waits ? 1 : jsonl->ended ? 0 : read_event(jsonl, err);

	if (rc < 0)
		return rc;
	*out = event;
	jsonl->event_waits = false;
	jsonl->ended = !rc;
	if (jsonl->ended)
		return next_implied_event(jsonl, event);
	jsonl->counts[event->type]++;
	jsonl->has_counts |= event->type == EVENT_COUNT;
	jsonl->has_format |=
		event->type == EVENT_FACT && slice_equals(event->fact.key, FACT_FORMAT);
	return 1;
}

static double jsonl_progress(const struct source *source)
{
	return stream_progress(((const struct jsonl_source *)source)->lines.stream);
}

static void jsonl_free(struct source *source)
{
	struct jsonl_source *jsonl = (struct jsonl_source *)source;

	stream_free(jsonl->lines.stream);
	json_object_put(jsonl->line);
	if (jsonl->tokener)
		json_tokener_free(jsonl->tokener);
	line_decoder_cleanup(&jsonl->decoder);
	free(jsonl->name);
	free(jsonl);
}

int jsonl_source_open(struct stream *stream, const char *name, struct source **out,
		      struct error *err)
{
	static const struct source_format format = { jsonl_next, jsonl_progress, jsonl_free };
	struct jsonl_source *jsonl = mem_new(1, sizeof(*jsonl));
	AUTO(source) struct source *source = &jsonl->source;

	jsonl->source.format = &format;
	jsonl->name = mem_string(name);
	jsonl->lines = (struct lines){ .stream = stream, .max_bytes = JSONL_MAX_LINE_BYTES };
	jsonl->tokener = json_tokener_new_ex(MAX_DEPTH);
	if (!jsonl->tokener)
		return error_set(err, -ENOMEM, "no memory to read %s", name);
	json_tokener_set_flags(jsonl->tokener, JSON_TOKENER_STRICT);
	int rc = read_event(jsonl, err);

	if (rc < 0)
		return rc;
	if (!rc) {
		error_describe(err, false, "%s has no events", name);
		return error_remedy(err, -ENODATA, "Export it again.");
	}
	jsonl->event_waits = true;
	*out = MOVE(source);
	return 0;
}
