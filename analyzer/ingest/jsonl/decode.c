#include "analyzer/ingest/jsonl/decode.h"

#include <inttypes.h>
#include <stdio.h>

#include "analyzer/ingest/jsonl/values.h"
#include "common/base/units.h"

#define MAX_TS (1LL << 62)

#define COMMON_FIELDS 4

/* What a line gives for one field. */
struct given {
	struct json_object *value; /* NULL for null */
	bool present, hex;
};

void line_decoder_cleanup(struct line_decoder *decoder)
{
	for (size_t i = 0; i < JSONL_MAX_FIELDS; i++)
		buffer_cleanup(&decoder->bytes[i]);
	free(decoder->frames.items);
	frame_decoder_cleanup(&decoder->user_frames);
}

static int get_word(const struct field *field, struct json_object *value, int64_t *out,
		    struct error *err)
{
	AUTO(buffer) struct buffer wanted = { 0 };

	for (*out = field->min; value && *out <= field->max; ++*out)
		if (strcmp(json_object_get_string(value), field->words[*out]) == 0)
			return 0;
	for (int64_t i = field->min; i <= field->max; i++)
		buffer_printf(&wanted, "%s%s", i == field->min ? "one of " : ", ", field->words[i]);
	return jsonl_refuse_value(field->key, value, buffer_text(&wanted), err);
}

static int get_number(const struct field *field, struct json_object *value, int64_t *out,
		      struct error *err)
{
	char wanted[80];

	*out = field->null_value;
	if (!value && field->nullable)
		return 0;
	if (field->kind == FIELD_WORD)
		return get_word(field, value, out, err);
	if (json_object_is_type(value, json_type_boolean) && field->max == 1) {
		*out = json_object_get_boolean(value);
		return 0;
	}
	if (jsonl_get_integer(value, out) && *out >= field->min && *out <= field->max)
		return 0;
	snprintf(wanted, sizeof(wanted), "a whole number from %" PRId64 " to %" PRId64, field->min,
		 field->max);
	return jsonl_refuse_value(field->key, value, field->max == 1 ? "true or false" : wanted,
				  err);
}

/* Leaves each item in `bytes` with a NUL after it, and in decoder->frames. */
static bool get_list(struct line_decoder *decoder, const struct given *given, struct buffer *bytes)
{
	if (!json_object_is_type(given->value, json_type_array))
		return false;
	decoder->frames.count = 0;
	for (size_t i = 0; i < json_object_array_length(given->value); i++) {
		size_t before = bytes->size;

		if (!jsonl_get_bytes(bytes, json_object_array_get_idx(given->value, i), given->hex))
			return false;
		ARRAY_PUSH(decoder->frames)->size = bytes->size - before;
		buffer_add_char(bytes, '\0');
	}
	const char *at = bytes->data;

	ARRAY_EACH(frame, decoder->frames) {
		frame->data = at;
		at += frame->size + 1;
	}
	return true;
}

static int set_text(struct line_decoder *decoder, const struct field *field,
		    const struct given *given, struct buffer *bytes, struct error *err)
{
	bool is_list = field->kind == FIELD_ARGUMENTS || field->kind == FIELD_FRAMES;

	if (!given->value && field->absence != ABSENT_REFUSED)
		return 0;
	if (field->kind == FIELD_USER_FRAMES)
		return frames_decode(&decoder->user_frames, given->value, &decoder->event.sample,
				     err);
	buffer_truncate(bytes, 0);
	if (is_list ? !get_list(decoder, given, bytes)
		    : !jsonl_get_bytes(bytes, given->value, given->hex))
		return jsonl_refuse_value(field->key, given->value,
					  given->hex ? "pairs of hexadecimal digits"
					  : is_list  ? "an array of strings"
						     : "a string",
					  err);
	if (field->kind == FIELD_FRAMES) {
		decoder->event.stack.functions = decoder->frames.items;
		decoder->event.stack.count = decoder->frames.count;
	} else {
		field_set_text(field, &decoder->event, buffer_slice(bytes));
	}
	return 0;
}

static int64_t default_of(const struct line_decoder *decoder, const struct field *field)
{
	const struct event *event = &decoder->event;

	if (field->absence == ABSENT_CPU)
		return event->cpu;
	if (field->absence != ABSENT_SELF)
		return field->fallback;
	if (field->offset != offsetof(struct event, tid))
		return event->tid;
	return cpulist_has(&decoder->switched, event->cpu) ? decoder->on_cpu[event->cpu]
							   : EVENT_UNKNOWN;
}

static int set_fields(struct line_decoder *decoder, const struct field *fields,
		      const struct given *given, struct error *err)
{
	for (size_t i = 0; fields[i].key; i++) {
		const struct field *field = &fields[i];
		int64_t number = default_of(decoder, field);
		int rc = 0;

		if (!given[i].present && field->absence == ABSENT_REFUSED)
			return error_set(err, -EBADMSG, "a \"%s\" needs \"%s\"",
					 line_types[decoder->event.type].name, field->key);
		if (!field_is_numeric(field))
			rc = set_text(decoder, field, &given[i], &decoder->bytes[i], err);
		else if (given[i].present)
			rc = get_number(field, given[i].value, &number, err);
		if (rc < 0)
			return rc;
		if (field_is_numeric(field))
			field_set_number(field, &decoder->event, number);
	}
	return 0;
}

static bool assign_value(const struct field *fields, struct given *given, const char *key,
			 struct json_object *value)
{
	for (size_t i = 0; fields[i].key; i++) {
		if (key[0] != fields[i].key[0])
			continue;
		size_t size = strlen(fields[i].key);

		if (strncmp(key, fields[i].key, size) != 0)
			continue;
		bool hex =
			!field_is_numeric(&fields[i]) && strcmp(key + size, JSONL_HEX_SUFFIX) == 0;

		if (key[size] && !hex)
			continue;
		/* Tools that give every line every key fill the gaps with null. */
		if (value || !given[i].present)
			given[i] = (struct given){ value, true, hex };
		return true;
	}
	return false;
}

static int refuse_key(const struct line_type *type, const char *key, struct error *err)
{
	AUTO(buffer) struct buffer keys = { 0 };

	for (const struct field *field = type->common; field->key; field++)
		buffer_printf(&keys, ", %s", field->key);
	for (const struct field *field = type->fields; field->key; field++)
		buffer_printf(&keys, ", %s", field->key);
	error_describe(err, false, "a \"%s\" has no field \"%.60s\"", type->name, key);
	return error_remedy(err, -EBADMSG, "Its fields are v, seq, type, ts%s.",
			    buffer_text(&keys));
}

static int set_time(struct line_decoder *decoder, struct json_object *value, struct error *err)
{
	int64_t ts;

	if (!jsonl_get_integer(value, &ts)) {
		const char *text = json_object_get_string(value);
		bool relative = text[0] == '+';

		/* With no unit, "1.5" could be seconds or a mistake. */
		if (!json_object_is_type(value, json_type_string) || !strpbrk(text, "smh") ||
		    !units_parse_duration(text + relative, &ts) || ts >= MAX_TS)
			ts = -1;
		else if (relative)
			ts += decoder->ts;
	} else if (json_object_is_type(value, json_type_string) &&
		   json_object_get_string(value)[0] == '+' && ts < MAX_TS) {
		ts += decoder->ts;
	}
	if (ts < 0 || ts > MAX_TS)
		return jsonl_refuse_value(
			"ts", value,
			"whole nanoseconds from 0 to 2^62, or like \"1.5ms\" or \"+2us\"", err);
	if (ts < decoder->ts) {
		error_describe(err, false, "time goes back, from %" PRId64 " to %" PRId64,
			       decoder->ts, ts);
		return error_remedy(err, -EBADMSG,
				    "Put the lines in order: jq -cs 'sort_by(.ts, .seq)[]' FILE");
	}
	decoder->ts = ts;
	return 0;
}

/* A CPU starts idle unless its first switch says otherwise, and idle never sleeps. */
static int complete_switch(struct line_decoder *decoder, struct json_object *line,
			   struct error *err)
{
	struct event *event = &decoder->event;

	if (event->sched_switch.prev_tid == EVENT_UNKNOWN && !event_is_switch_from_unknown(event))
		event->sched_switch.prev_tid = 0;
	if (event->cpu == EVENT_NO_CPU || event->sched_switch.next_tid == EVENT_UNKNOWN)
		return error_set(err, -EBADMSG,
				 "a switch's \"cpu\" and \"next_tid\" cannot be null");
	if (!json_object_object_get_ex(line, "tid", NULL))
		event->tid = event->sched_switch.prev_tid;
	if (!event->sched_switch.prev_tid && !json_object_object_get_ex(line, "prev_state", NULL))
		event->sched_switch.prev_state = TASK_RUNNABLE;
	cpulist_add(&decoder->switched, event->cpu);
	decoder->on_cpu[event->cpu] = event->sched_switch.next_tid;
	return 0;
}

int line_decode(struct line_decoder *decoder, enum event_type event_type, struct json_object *line,
		struct error *err)
{
	const struct line_type *type = &line_types[event_type];
	struct given common[COMMON_FIELDS] = { 0 }, own[JSONL_MAX_FIELDS] = { 0 };
	struct event *event = &decoder->event;
	struct json_object_iter item;
	int rc = 0;

	json_object_object_foreachC(line, item)
	{
		if (assign_value(type->fields, own, item.key, item.val) ||
		    assign_value(type->common, common, item.key, item.val) || !item.val)
			continue;
		if (strcmp(item.key, "ts") == 0)
			rc = event_type_is_timed(event_type) ? set_time(decoder, item.val, err) : 0;
		else if (strcmp(item.key, "v") != 0 && strcmp(item.key, "seq") != 0 &&
			 strcmp(item.key, "type") != 0)
			rc = refuse_key(type, item.key, err);
		if (rc < 0)
			return rc;
	}
	memset(event, 0, sizeof(*event));
	event->ts = decoder->ts;
	event->type = event_type;
	event->cpu = EVENT_NO_CPU;
	event->tid = event->pid = EVENT_UNKNOWN;
	rc = set_fields(decoder, type->common, common, err);
	if (rc < 0)
		return rc;
	rc = set_fields(decoder, type->fields, own, err);
	return rc < 0 || event_type != EVENT_SWITCH ? rc : complete_switch(decoder, line, err);
}
