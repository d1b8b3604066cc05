/* json-c's strict parsing, with the same answer for text beyond ASCII in every version. */
#pragma once

#include <json-c/json.h>

#include "common/base/buffer.h"

/* Resets the tokener, and then works as json_tokener_parse_ex(). */
struct json_object *strict_json_parse(struct json_tokener *tokener, struct slice text);
