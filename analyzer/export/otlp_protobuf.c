/* The names and numbers are those of opentelemetry/proto/trace/v1/trace.proto and its imports. */
#include "analyzer/export/otlp_protobuf.h"

#include <assert.h>
#include <json.h>

#include "analyzer/export/protobuf.h"

#define REPLY_PARTIAL_SUCCESS 1
#define PARTIAL_REJECTED_SPANS 1

enum field_type {
	MESSAGE,
	TEXT,
	HEX,
	VARINT,
	FIXED64,
};

static const struct field {
	const char *parent, *name; /* the parent is the field that holds the message */
	uint32_t number;
	enum field_type type;
} fields[] = {
	{ "", "resourceSpans", 1, MESSAGE },
	{ "resourceSpans", "resource", 1, MESSAGE },
	{ "resourceSpans", "scopeSpans", 2, MESSAGE },
	{ "resource", "attributes", 1, MESSAGE },
	{ "scopeSpans", "scope", 1, MESSAGE },
	{ "scopeSpans", "spans", 2, MESSAGE },
	{ "scope", "name", 1, TEXT },
	{ "scope", "version", 2, TEXT },
	{ "spans", "traceId", 1, HEX },
	{ "spans", "spanId", 2, HEX },
	{ "spans", "parentSpanId", 4, HEX },
	{ "spans", "name", 5, TEXT },
	{ "spans", "kind", 6, VARINT },
	{ "spans", "startTimeUnixNano", 7, FIXED64 },
	{ "spans", "endTimeUnixNano", 8, FIXED64 },
	{ "spans", "attributes", 9, MESSAGE },
	{ "spans", "status", 15, MESSAGE },
	{ "status", "message", 2, TEXT },
	{ "status", "code", 3, VARINT },
	{ "attributes", "key", 1, TEXT },
	{ "attributes", "value", 2, MESSAGE },
	{ "value", "stringValue", 1, TEXT },
	{ "value", "intValue", 3, VARINT },
	{ "value", "arrayValue", 5, MESSAGE },
	{ "arrayValue", "values", 1, MESSAGE },
	{ "values", "stringValue", 1, TEXT },
};

static const struct field *find_field(const char *parent, const char *name)
{
	const struct field *field = fields;

	while (strcmp(field->name, name) != 0 || strcmp(field->parent, parent) != 0) {
		field++;
		assert(field < fields + LENGTH_OF(fields));
	}
	return field;
}

static void add_hex(struct buffer *out, uint32_t number, const char *digits)
{
	size_t start = protobuf_begin(out, number);

	for (; digits[0] && digits[1]; digits += 2)
		buffer_add_char(
			out, (char)strtol((const char[]){ digits[0], digits[1], '\0' }, NULL, 16));
	protobuf_end(out, start);
}

static void add_members(struct buffer *out, const char *parent, json_object *object);

static void add_field(struct buffer *out, const struct field *field, json_object *value)
{
	size_t start;

	switch (field->type) {
	case MESSAGE:
		start = protobuf_begin(out, field->number);
		add_members(out, field->name, value);
		protobuf_end(out, start);
		break;
	case TEXT:
		protobuf_bytes(out, field->number,
			       (struct slice){ json_object_get_string(value),
					       json_object_get_string_len(value) });
		break;
	case HEX:
		add_hex(out, field->number, json_object_get_string(value));
		break;
	case VARINT:
		protobuf_integer(out, field->number, json_object_get_int64(value));
		break;
	case FIXED64:
		protobuf_fixed64(out, field->number, json_object_get_uint64(value));
		break;
	}
}

static void add_members(struct buffer *out, const char *parent, json_object *object)
{
	json_object_object_foreach(object, name, value)
	{
		const struct field *field = find_field(parent, name);

		if (!json_object_is_type(value, json_type_array))
			add_field(out, field, value);
		else
			for (size_t i = 0; i < json_object_array_length(value); i++)
				add_field(out, field, json_object_array_get_idx(value, i));
	}
}

void otlp_protobuf_add_request(struct buffer *out, struct slice json)
{
	json_tokener *tokener = json_tokener_new();
	json_object *request = json_tokener_parse_ex(tokener, json.data, (int)json.size);

	assert(request);
	add_members(out, "", request);
	json_object_put(request);
	json_tokener_free(tokener);
}

uint64_t otlp_protobuf_rejected_spans(struct slice reply)
{
	struct slice partial = protobuf_find(reply, REPLY_PARTIAL_SUCCESS).bytes;

	return protobuf_find(partial, PARTIAL_REJECTED_SPANS).integer;
}
