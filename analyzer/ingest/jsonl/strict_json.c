#include "analyzer/ingest/jsonl/strict_json.h"

#include "common/base/mem.h"

static struct json_object *parse(struct json_tokener *tokener, struct slice text, int flags)
{
	json_tokener_reset(tokener);
	json_tokener_set_flags(tokener, flags);
	return json_tokener_parse_ex(tokener, text.data, (int)text.size);
}

/*
 * In its strict mode, json-c 0.18 takes each byte beyond ASCII for a control character. A text that
 * it refuses for that is judged with those bytes masked, and then read in the lenient mode.
 */
struct json_object *strict_json_parse(struct json_tokener *tokener, struct slice text)
{
	struct json_object *value = parse(tokener, text, JSON_TOKENER_STRICT);

	if (json_tokener_get_error(tokener) != json_tokener_error_parse_string)
		return value;

	AUTO(mem) char *masked = mem_copy(text.data, text.size);

	for (size_t i = 0; i < text.size; i++)
		if (masked[i] & 0x80)
			masked[i] = '?';
	json_object_put(parse(tokener, (struct slice){ masked, text.size }, JSON_TOKENER_STRICT));
	return json_tokener_get_error(tokener) == json_tokener_success ? parse(tokener, text, 0)
								       : NULL;
}
