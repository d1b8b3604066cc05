#include "analyzer/ingest/jsonl/writer.h"

#include "analyzer/ingest/jsonl/fields.h"
#include "common/base/text.h"

static void add_key(struct buffer *out, const char *key, bool hex)
{
	buffer_add(out, ",\"", 2);
	buffer_add_text(out, key);
	buffer_add_text(out, hex ? JSONL_HEX_SUFFIX "\":" : "\":");
}

void jsonl_begin_line(struct buffer *out, int64_t sequence, const char *type)
{
	buffer_add_text(out, "{\"v\":");
	buffer_add_integer(out, JSONL_VERSION);
	add_key(out, "seq", false);
	buffer_add_integer(out, sequence);
	buffer_add_text(out, ",\"type\":\"");
	buffer_add_text(out, type);
	buffer_add_char(out, '"');
}

static void add_number(struct buffer *out, const struct field *field, int64_t value)
{
	bool fits = value >= field->min && value <= field->max;
	bool is_null = field->nullable && (value == field->null_value || !fits);

	if (is_null && field->absence == ABSENT_FALLBACK && field->fallback == field->null_value)
		return;
	add_key(out, field->key, false);
	if (is_null)
		buffer_add_text(out, "null");
	else if (field->kind == FIELD_BOOL)
		buffer_add_text(out, value ? "true" : "false");
	else if (field->kind == FIELD_WORD)
		text_add_json(out, slice_of(field->words[fits ? value : field->min]));
	else
		buffer_add_integer(out, value);
}

static bool is_text(struct slice bytes)
{
	return slice_until_nul(bytes).size == bytes.size && text_is_utf8(bytes);
}

static void add_string(struct buffer *out, struct slice bytes, bool hex)
{
	if (!hex) {
		text_add_json(out, bytes);
		return;
	}
	buffer_add_char(out, '"');
	for (size_t i = 0; i < bytes.size; i++)
		buffer_printf(out, "%02x", (unsigned char)bytes.data[i]);
	buffer_add_char(out, '"');
}

static void add_arguments(struct buffer *out, const char *key, struct slice arguments)
{
	bool hex = !text_is_utf8(arguments);

	add_key(out, key, hex);
	buffer_add_char(out, '[');
	for (size_t at = 0; at < arguments.size;) {
		struct slice argument =
			slice_until_nul((struct slice){ arguments.data + at, arguments.size - at });

		if (at)
			buffer_add_char(out, ',');
		add_string(out, argument, hex);
		at += argument.size + 1;
	}
	buffer_add_char(out, ']');
}

static void add_frames(struct buffer *out, const char *key, const struct event *event)
{
	bool hex = false;

	for (size_t i = 0; i < event->stack.count; i++)
		hex |= !is_text(event->stack.functions[i]);
	add_key(out, key, hex);
	buffer_add_char(out, '[');
	for (size_t i = 0; i < event->stack.count; i++) {
		if (i)
			buffer_add_char(out, ',');
		add_string(out, event->stack.functions[i], hex);
	}
	buffer_add_char(out, ']');
}

static void add_frame_text(struct buffer *out, const char *key, struct slice text)
{
	if (!text.size)
		return;
	add_key(out, key, !is_text(text));
	add_string(out, text, !is_text(text));
}

static void add_user_frames(struct buffer *out, const char *key, const struct event_sample *sample)
{
	add_key(out, key, false);
	buffer_add_char(out, '[');
	for (size_t i = 0; i < sample->count; i++) {
		const struct event_frame *frame = &sample->frames[i];
		bool hex = !is_text(frame->function);

		buffer_add_text(out, i ? ",{" : "{");
		buffer_add_text(out, hex ? "\"function" JSONL_HEX_SUFFIX "\":" : "\"function\":");
		add_string(out, frame->function, hex);
		add_frame_text(out, "module", frame->module);
		add_frame_text(out, "file", frame->file);
		if (frame->line > 0) {
			add_key(out, "line", false);
			buffer_add_integer(out, frame->line);
		}
		buffer_add_text(out, frame->is_inlined ? ",\"inlined\":true}" : "}");
	}
	buffer_add_char(out, ']');
}

static void add_text(struct buffer *out, const struct field *field, struct slice text)
{
	bool present = field->kind == FIELD_OPTIONAL_TEXT ? text.data != NULL : text.size > 0;
	bool hex = !is_text(text);

	if (!present && field->absence != ABSENT_REFUSED)
		return;
	add_key(out, field->key, hex);
	add_string(out, text, hex);
}

static void add_fields(struct buffer *out, const struct field *field, const struct event *event)
{
	for (; field->key; field++) {
		if (field_is_numeric(field))
			add_number(out, field, field_get_number(field, event));
		else if (field->kind == FIELD_FRAMES)
			add_frames(out, field->key, event);
		else if (field->kind == FIELD_USER_FRAMES)
			add_user_frames(out, field->key, &event->sample);
		else if (field->kind == FIELD_ARGUMENTS)
			add_arguments(out, field->key, field_get_text(field, event));
		else
			add_text(out, field, field_get_text(field, event));
	}
}

void jsonl_add_event(struct buffer *out, int64_t sequence, const struct event *event)
{
	const struct line_type *type = &line_types[event->type];

	jsonl_begin_line(out, sequence, type->name);
	if (event_type_is_timed(event->type)) {
		add_key(out, "ts", false);
		buffer_add_integer(out, event->ts);
	}
	add_fields(out, type->common, event);
	add_fields(out, type->fields, event);
	buffer_add(out, "}\n", 2);
}
