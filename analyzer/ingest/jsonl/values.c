#include "analyzer/ingest/jsonl/values.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

int jsonl_refuse_value(const char *key, struct json_object *value, const char *wanted,
		       struct error *err)
{
	return error_set(err, -EBADMSG, "\"%s\" is %.60s, but must be %s", key,
			 json_object_to_json_string_ext(value, JSON_C_TO_STRING_NOSLASHESCAPE),
			 wanted);
}

bool jsonl_get_integer(struct json_object *value, int64_t *out)
{
	if (json_object_is_type(value, json_type_int)) {
		*out = json_object_get_int64(value);
		/* The parser clamps what is too big. */
		return *out != INT64_MAX && *out != INT64_MIN;
	}
	if (json_object_is_type(value, json_type_string)) {
		const char *text = json_object_get_string(value);
		char *end;

		*out = strtoll(text, &end, 10);
		return end > text && end == text + json_object_get_string_len(value) &&
		       *out != INT64_MAX && *out != INT64_MIN;
	}
	double real = json_object_get_double(value);

	if (!json_object_is_type(value, json_type_double) || !(fabs(real) < 0x1p63) ||
	    real != floor(real))
		return false;
	*out = (int64_t)real;
	return true;
}

bool jsonl_get_bytes(struct buffer *out, struct json_object *value, bool hex)
{
	bool is_string = json_object_is_type(value, json_type_string);

	if (!is_string && (hex || !json_object_is_type(value, json_type_int)))
		return false;
	const char *text = json_object_get_string(value);
	size_t size = is_string ? (size_t)json_object_get_string_len(value) : strlen(text);

	buffer_add(out, text, hex ? 0 : size);
	for (size_t i = 0; hex && i < size; i += 2) {
		char pair[] = { text[i], text[i + 1], '\0' };

		if (!isxdigit((unsigned char)pair[0]) || !isxdigit((unsigned char)pair[1]))
			return false;
		buffer_add_char(out, (char)strtol(pair, NULL, 16));
	}
	return true;
}
