/* Reads the values of a parsed line. */
#pragma once

#include <json-c/json.h>

#include "common/base/buffer.h"
#include "common/base/error.h"

/* Other tools may rewrite 1000 as 1e3, 1000.0 or "1000". */
bool jsonl_get_integer(struct json_object *value, int64_t *out);
/* Appends a string's bytes. A number will do, for facts. */
bool jsonl_get_bytes(struct buffer *out, struct json_object *value, bool hex);
/* Says that the value under `key` is not what is `wanted`. */
int jsonl_refuse_value(const char *key, struct json_object *value, const char *wanted,
		       struct error *err);
