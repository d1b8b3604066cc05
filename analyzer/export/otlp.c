/*
 * Writes OpenTelemetry spans in the JSON encoding of OTLP, in which ids are hexadecimal and 64-bit
 * numbers are strings.
 */
#include "analyzer/export/export.h"
#include "analyzer/export/task_names.h"
#include "analyzer/store/query.h"
#include "common/base/embedded.h"
#include "common/base/text.h"

#define BATCH_SPANS 512
#define TAIL "\n]}]}]}\n"
#define HEX "0123456789abcdef"
#define TRACE_DIGITS 32
#define SPAN_DIGITS 16

enum {
	ID,
	PARENT,
	NAME,
	START,
	END,
	FAILURE,
	FIRST_ATTRIBUTE
};
enum {
	KIND_INTERNAL = 1,
	STATUS_ERROR = 2
};

struct writer {
	const struct otlp_options *options;
	uint64_t key;
	char trace[TRACE_DIGITS + 1], root_parent[SPAN_DIGITS + 1];
	int64_t unix_offset_ns;
	struct buffer head, out;
	size_t spans; /* in the request so far */
};

static void writer_cleanup(struct writer *writer)
{
	buffer_cleanup(&writer->head);
	buffer_cleanup(&writer->out);
}

/* "00-TRACE-SPAN-FLAGS". As the standard says, one that is not valid is ignored. */
static void adopt_parent(struct writer *writer, const char *text)
{
	const size_t trace = 3, span = trace + TRACE_DIGITS + 1, flags = span + SPAN_DIGITS + 1;

	if (!text || strlen(text) < flags + 2 || strspn(text, HEX) != 2 ||
	    strspn(text + trace, HEX) != TRACE_DIGITS || strspn(text + span, HEX) != SPAN_DIGITS ||
	    strspn(text + flags, HEX) != 2 || strncmp(text, "ff", 2) == 0 ||
	    strspn(text + trace, "0") == TRACE_DIGITS || strspn(text + span, "0") == SPAN_DIGITS)
		return;
	memcpy(writer->trace, text + trace, TRACE_DIGITS);
	memcpy(writer->root_parent, text + span, SPAN_DIGITS);
}

/* The text is a JSON array of strings, as SQLite has it. */
static void add_strings(struct buffer *out, const char *array)
{
	const char *separator = "";

	buffer_add_text(out, "\"arrayValue\":{\"values\":[");
	for (const char *at = array, *end; (at = strchr(at, '"')); at = end + 1) {
		for (end = at + 1; *end && *end != '"'; end++)
			end += end[0] == '\\' && end[1];
		if (!*end)
			break;
		buffer_printf(out, "%s{\"stringValue\":%.*s}", separator, (int)(end + 1 - at), at);
		separator = ",";
	}
	buffer_add_text(out, "]}");
}

static bool has_key(otlp_pair_list pairs, const char *key)
{
	ARRAY_EACH(pair, pairs)
		if (strcmp(pair->key, key) == 0)
			return true;
	return false;
}

/* The `given` ones come first, and replace the row's columns of the same names. */
static void add_attributes(struct buffer *out, otlp_pair_list given, const struct query *row,
			   int first)
{
	const char *separator = "";

	buffer_add_text(out, "\"attributes\":[");
	ARRAY_EACH(pair, given) {
		buffer_printf(out, "%s{\"key\":", separator);
		text_add_json(out, slice_of(pair->key));
		buffer_add_text(out, ",\"value\":{\"stringValue\":");
		text_add_json(out, slice_of(pair->value));
		buffer_add_text(out, "}}");
		separator = ",";
	}
	for (int column = first; column < query_column_count(row); column++) {
		const char *key = query_column_name(row, column);

		if (query_is_null(row, column) || has_key(given, key))
			continue;
		buffer_printf(out, "%s{\"key\":\"%s\",\"value\":{", separator, key);
		if (query_type(row, column) == SQL_INTEGER) {
			buffer_printf(out, "\"intValue\":\"%lld\"",
				      (long long)query_integer(row, column));
		} else if (strcmp(key, "process.command_args") == 0) {
			add_strings(out, query_text(row, column));
		} else {
			buffer_add_text(out, "\"stringValue\":");
			text_add_json(out, query_bytes(row, column));
		}
		buffer_add_text(out, "}}");
		separator = ",";
	}
	buffer_add_char(out, ']');
}

static unsigned long long span_id(const struct writer *writer, int64_t id)
{
	return mix_bits(writer->key + id);
}

static void add_span(struct writer *writer, const struct query *row)
{
	struct buffer *out = &writer->out;

	buffer_printf(out, "%s\n{\"traceId\":\"%s\",\"spanId\":\"%016llx\",",
		      writer->spans++ ? "," : "", writer->trace,
		      span_id(writer, query_integer(row, ID)));
	if (!query_is_null(row, PARENT))
		buffer_printf(out, "\"parentSpanId\":\"%016llx\",",
			      span_id(writer, query_integer(row, PARENT)));
	else if (*writer->root_parent)
		buffer_printf(out, "\"parentSpanId\":\"%s\",", writer->root_parent);
	buffer_add_text(out, "\"name\":");
	text_add_json(out, query_bytes(row, NAME));
	buffer_printf(out,
		      ",\"kind\":%d,\"startTimeUnixNano\":\"%llu\",\"endTimeUnixNano\":\"%llu\",",
		      KIND_INTERNAL,
		      (unsigned long long)query_integer(row, START) + writer->unix_offset_ns,
		      (unsigned long long)query_integer(row, END) + writer->unix_offset_ns);
	add_attributes(out, (otlp_pair_list){ 0 }, row, FIRST_ATTRIBUTE);
	if (!query_is_null(row, FAILURE)) {
		buffer_printf(out, ",\"status\":{\"code\":%d,\"message\":", STATUS_ERROR);
		text_add_json(out, query_bytes(row, FAILURE));
		buffer_add_char(out, '}');
	}
	buffer_add_char(out, '}');
}

static int flush_spans(struct writer *writer, bool is_last, struct error *err)
{
	const struct otlp_options *options = writer->options;
	int rc = 0;

	if (is_last || !options->stream)
		buffer_add_text(&writer->out, TAIL);
	if (options->stream)
		fwrite(writer->out.data, 1, writer->out.size, options->stream);
	else if (writer->spans)
		rc = options->post(options->context, buffer_slice(&writer->out), err);
	buffer_truncate(&writer->out, 0);
	if (!options->stream) {
		buffer_add_text(&writer->out, buffer_text(&writer->head));
		writer->spans = 0;
	}
	return rc;
}

static int add_spans(struct writer *writer, struct store *store, const char *path,
		     struct error *err)
{
	AUTO(query) struct query *query = NULL;
	int rc = query_open(store, embedded_text(path), &query, err);

	while (rc >= 0 && (rc = query_next(query, err)) > 0) {
		add_span(writer, query);
		if (writer->spans % BATCH_SPANS == 0)
			rc = flush_spans(writer, false, err);
	}
	return rc;
}

static int describe_resource(struct writer *writer, struct store *store, struct error *err)
{
	AUTO(query) struct query *query = NULL;
	int rc = query_open(store, embedded_text("schema/exports/otlp_resource.sql"), &query, err);

	if (rc == 0)
		rc = query_next(query, err);
	if (rc < 0)
		return rc;
	writer->unix_offset_ns = rc ? query_integer(query, 0) : 0;
	buffer_add_text(&writer->head, "{\"resourceSpans\":[{\"resource\":{");
	add_attributes(&writer->head, writer->options->resource, query, 1);
	buffer_add_text(
		&writer->head,
		"},\"scopeSpans\":[{\"scope\":{\"name\":\"percept\",\"version\":\"" PERCEPT_VERSION
		"\"},\"spans\":[");
	buffer_add_text(&writer->out, writer->head.data);
	return 0;
}

int export_otlp(struct store *store, const struct otlp_options *options, struct error *err)
{
	AUTO(writer) struct writer writer = { .options = options };
	int rc = recording_key(store, focus_of(store)->recording_id, &writer.key, err);

	snprintf(writer.trace, sizeof(writer.trace), "%016llx%016llx", span_id(&writer, -1),
		 span_id(&writer, -2));
	adopt_parent(&writer, options->traceparent);
	if (rc == 0)
		rc = describe_resource(&writer, store, err);
	if (rc == 0)
		rc = add_spans(&writer, store, "schema/exports/otlp_processes.sql", err);
	if (rc == 0)
		rc = add_spans(&writer, store, "schema/exports/otlp_calls.sql", err);
	return rc < 0 ? rc : flush_spans(&writer, true, err);
}
