#include "analyzer/ingest/jsonl/frames.h"

#include "analyzer/ingest/jsonl/fields.h"
#include "analyzer/ingest/jsonl/values.h"

static const char *const frame_keys[] = {
	"function", "function" JSONL_HEX_SUFFIX, "module", "module" JSONL_HEX_SUFFIX,
	"file",	    "file" JSONL_HEX_SUFFIX,	 "line",   "inlined",
};

void frame_decoder_cleanup(struct frame_decoder *decoder)
{
	free(decoder->frames.items);
	buffer_cleanup(&decoder->bytes);
}

static int check_keys(struct json_object *object, struct error *err)
{
	struct json_object_iter item;

	json_object_object_foreachC(object, item)
	{
		bool is_known = !item.val;

		for (size_t i = 0; i < LENGTH_OF(frame_keys); i++)
			is_known |= strcmp(item.key, frame_keys[i]) == 0;
		if (is_known)
			continue;
		error_describe(err, false, "a frame has no field \"%.60s\"", item.key);
		return error_remedy(err, -EBADMSG,
				    "Its fields are function, module, file, line, inlined.");
	}
	return 0;
}

/* Sets only the text's size, as the bytes may yet move. `key` points into frame_keys. */
static int get_text(struct buffer *bytes, struct json_object *object, const char *const *key,
		    struct slice *text, struct error *err)
{
	bool hex = json_object_object_get(object, key[1]) != NULL;
	struct json_object *value = json_object_object_get(object, key[hex]);
	size_t before = bytes->size;

	if (value && !jsonl_get_bytes(bytes, value, hex))
		return jsonl_refuse_value(key[hex], value,
					  hex ? "pairs of hexadecimal digits" : "a string", err);
	text->size = bytes->size - before;
	return 0;
}

static int get_frame(struct buffer *bytes, struct json_object *object, struct event_frame *frame,
		     struct error *err)
{
	struct slice *texts[] = { &frame->function, &frame->module, &frame->file };
	struct json_object *line = json_object_object_get(object, "line");
	struct json_object *inlined = json_object_object_get(object, "inlined");
	int64_t number = 0;
	int rc = check_keys(object, err);

	for (size_t i = 0; i < LENGTH_OF(texts) && rc == 0; i++)
		rc = get_text(bytes, object, &frame_keys[2 * i], texts[i], err);
	if (rc < 0)
		return rc;
	if (line && (!jsonl_get_integer(line, &number) || number < 0 || number > INT32_MAX))
		return jsonl_refuse_value("line", line, "a whole number from 0 to 2147483647", err);
	if (inlined && !json_object_is_type(inlined, json_type_boolean))
		return jsonl_refuse_value("inlined", inlined, "true or false", err);
	frame->line = (int32_t)number;
	frame->is_inlined = json_object_get_boolean(inlined);
	return 0;
}

static void point_at_bytes(struct frame_decoder *decoder)
{
	const char *at = buffer_text(&decoder->bytes);

	ARRAY_EACH(frame, decoder->frames) {
		frame->function.data = at;
		frame->module.data = frame->function.data + frame->function.size;
		frame->file.data = frame->module.data + frame->module.size;
		at = frame->file.data + frame->file.size;
	}
}

int frames_decode(struct frame_decoder *decoder, struct json_object *array,
		  struct event_sample *sample, struct error *err)
{
	static const char wanted[] = "an array of objects or of strings";

	if (!json_object_is_type(array, json_type_array))
		return jsonl_refuse_value("frames", array, wanted, err);
	decoder->frames.count = 0;
	buffer_truncate(&decoder->bytes, 0);
	for (size_t i = 0; i < json_object_array_length(array); i++) {
		struct json_object *item = json_object_array_get_idx(array, i);
		struct event_frame *frame = ARRAY_PUSH(decoder->frames);
		int rc = 0;

		if (json_object_is_type(item, json_type_string)) {
			frame->function.size = json_object_get_string_len(item);
			jsonl_get_bytes(&decoder->bytes, item, false);
		} else if (json_object_is_type(item, json_type_object)) {
			rc = get_frame(&decoder->bytes, item, frame, err);
		} else {
			rc = jsonl_refuse_value("frames", array, wanted, err);
		}
		if (rc < 0)
			return rc;
	}
	point_at_bytes(decoder);
	sample->frames = decoder->frames.items;
	sample->count = decoder->frames.count;
	return 0;
}
