#include "analyzer/ingest/text/systrace_json.h"

#include <ctype.h>
#include <stdlib.h>

#include "analyzer/ingest/lines.h"
#include "analyzer/ingest/text/pattern.h"

#define TEXT_KEY "systemTraceEvents"
/* An object that has no "type" in this many bytes is no line of JSON Lines. */
#define LONG_OBJECT_BYTES 32768
#define MAX_UTF8_BYTES 4
#define REPLACEMENT_CHARACTER 0xfffd

/* Follows the file outside the text. True if `c` ends a key of the outermost object. */
static bool scan(struct systrace_json *json, char c)
{
	if (json->place == JSON_AFTER_BACKSLASH) {
		json->place = JSON_IN_STRING;
	} else if (json->place == JSON_IN_STRING) {
		if (c == '"')
			json->place = JSON_BETWEEN_STRINGS;
		else if (json->string_size < sizeof(json->string))
			json->string[json->string_size++] = c;
		if (c == '\\')
			json->place = JSON_AFTER_BACKSLASH;
	} else if (c == '"') {
		json->place = JSON_IN_STRING;
		json->string_size = 0;
	} else if (c == '{' || c == '[') {
		json->depth++;
	} else if (c == '}' || c == ']') {
		json->depth -= json->depth > 0;
	} else {
		return c == ':' && json->depth == 1;
	}
	return false;
}

static bool key_is(const struct systrace_json *json, const char *key)
{
	return slice_equals((struct slice){ json->string, json->string_size }, key);
}

static struct slice skip_spaces(struct slice text)
{
	while (text.size && isspace((unsigned char)text.data[0]))
		text = slice_after(text, 1);
	return text;
}

bool systrace_json_detect(struct slice head)
{
	struct systrace_json json = { .depth = 1 };

	slice_cut_prefix(&head, LINES_BYTE_ORDER_MARK);
	head = skip_spaces(head);
	if (!slice_cut_prefix(&head, "{") || !slice_starts_with(skip_spaces(head), "\""))
		return false;
	for (size_t i = 0; i < head.size && json.depth; i++) {
		if (!scan(&json, head.data[i]))
			continue;
		if (key_is(&json, "type"))
			return false;
		if (key_is(&json, "traceEvents") || key_is(&json, TEXT_KEY))
			return true;
	}
	return json.depth && head.size > LONG_OBJECT_BYTES;
}

/* Takes a "\uXXXX" off `in`. Negative if there is none. */
static long take_code_unit(struct slice *in)
{
	char digits[5] = { 0 };

	if (in->size < 6 || !slice_starts_with(*in, "\\u"))
		return -1;
	memcpy(digits, in->data + 2, 4);
	if (strspn(digits, "0123456789abcdefABCDEF") != 4)
		return -1;
	*in = slice_after(*in, 6);
	return strtol(digits, NULL, 16);
}

static long join_surrogates(long high, struct slice *in)
{
	struct slice rest = *in;
	long low = take_code_unit(&rest);

	if (high >= 0xdc00 || low < 0xdc00 || low > 0xdfff)
		return REPLACEMENT_CHARACTER;
	*in = rest;
	return 0x10000 + ((high - 0xd800) << 10) + (low - 0xdc00);
}

static size_t put_utf8(char *out, long code)
{
	static const unsigned char leads[] = { 0, 0xc0, 0xe0, 0xf0 };
	size_t more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);

	for (size_t i = more; i; i--, code >>= 6)
		out[i] = (char)(0x80 | (code & 0x3f));
	out[0] = (char)(leads[more] | code);
	return more + 1;
}

/* A backslash that begins no escape stands for itself. */
static size_t unescape(struct slice *in, char *out)
{
	static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
	long code = take_code_unit(in);

	if (code >= 0)
		return put_utf8(out, code >= 0xd800 && code <= 0xdfff ? join_surrogates(code, in)
								      : code);
	const char *letter = in->size > 1 && in->data[1] ? strchr(letters, in->data[1]) : NULL;

	*out = (char)(letter ? meanings[letter - letters] : '\\');
	*in = slice_after(*in, letter ? 2 : 1);
	return 1;
}

size_t systrace_json_read(struct systrace_json *json, struct slice *in, char *out, size_t room)
{
	const char *start = in->data;
	size_t made = 0;

	while (in->size && room - made >= MAX_UTF8_BYTES) {
		char c = in->data[0];

		if (json->place == JSON_IN_TEXT && c == '\\') {
			if (in->size < SYSTRACE_JSON_NEEDS && in->data != start)
				break;
			made += unescape(in, out + made);
			continue;
		}
		if (json->place == JSON_BEFORE_TEXT && c != '"' && !isspace((unsigned char)c))
			json->place = JSON_BETWEEN_STRINGS;
		*in = slice_after(*in, 1);
		if (json->place == JSON_IN_TEXT) {
			if (c == '"')
				json->place = JSON_AFTER_TEXT;
			else
				out[made++] = c;
		} else if (json->place == JSON_BEFORE_TEXT) {
			if (c == '"')
				json->place = JSON_IN_TEXT;
		} else if (json->place == JSON_AFTER_TEXT) {
			*in = slice_after(*in, in->size);
		} else if (scan(json, c) && key_is(json, TEXT_KEY)) {
			json->place = JSON_BEFORE_TEXT;
		}
	}
	json->has_text |= made > 0;
	return made;
}

int systrace_json_finish(const struct systrace_json *json, struct error *err)
{
	if (json->place == JSON_AFTER_TEXT && json->has_text)
		return 0;
	if (json->place != JSON_AFTER_TEXT && json->depth) {
		error_describe(err, false, "this JSON trace is cut short, %s its " TEXT_KEY,
			       json->place == JSON_IN_TEXT ? "within" : "before");
		return error_remedy(err, -EBADMSG, "Copy it again from where it was made.");
	}
	error_describe(err, false, "this is a Chrome trace with no ftrace text in its " TEXT_KEY);
	return error_remedy(err, -EBADMSG,
			    "Give the trace that it was made from, or record it again with system "
			    "tracing and the sched category.");
}
