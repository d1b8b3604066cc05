/*
 * Picks the ftrace text out of a JSON trace, as Chrome, systrace --json and traceconv write it:
 *
 *     {"traceEvents": [...], "systemTraceEvents": "# tracer: nop\n..."}
 *
 * Either value can have gigabytes, so no tree is built. The rest of the file is only searched for
 * that key, and is not checked.
 */
#pragma once

#include "common/base/error.h"
#include "common/base/slice.h"

/* The longest escape is a surrogate pair. */
#define SYSTRACE_JSON_NEEDS 12

/* A zeroed one is at the start of a file. */
struct systrace_json {
	enum {
		JSON_BETWEEN_STRINGS,
		JSON_IN_STRING,
		JSON_AFTER_BACKSLASH,
		JSON_BEFORE_TEXT,
		JSON_IN_TEXT,
		JSON_AFTER_TEXT,
	} place;
	size_t depth;
	char string[24]; /* the start of the latest string */
	size_t string_size;
	bool has_text;
};

/* Whether a file that starts with `head` is a JSON trace, with or without ftrace text. */
bool systrace_json_detect(struct slice head);

/*
 * Takes bytes off `in`, which has at least SYSTRACE_JSON_NEEDS unless the file ends with it.
 * Returns how many bytes of text it wrote to `out`, which has `room` for at least 4.
 */
size_t systrace_json_read(struct systrace_json *json, struct slice *in, char *out, size_t room);
/* At the end of the file: fails unless it had a whole text. */
int systrace_json_finish(const struct systrace_json *json, struct error *err);
