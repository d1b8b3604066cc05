/*
 * A line is "percept: KIND", or "percept: KIND TID PART/PARTS BODY" if there is more to say. The
 * parts' bodies, joined, are the text, or the text, '|' and the data. In both, a byte that might
 * not survive as a line of text is written as %XX:
 *
 *	percept: mark 4242 1/1 50%25 done|%00%01
 */
#include "common/tracefile/marker.h"

#include <ctype.h>
#include <stdlib.h>

#include "common/base/cleanup.h"
#include "common/base/cursor.h"

#define PREFIX "percept: "
/* Old kernels cut a write to trace_marker at 1024 bytes. */
#define PART_BYTES 900
#define MAX_BODY_BYTES (2 * 3 * MARKER_MAX_BYTES + 1)
#define DATA_FOLLOWS '|'

static const char *const kind_words[] = {
	[MARKER_START] = "start",     [MARKER_STOP] = "stop", [MARKER_USER] = "mark",
	[MARKER_COMMAND] = "command", [MARKER_SELF] = "self",
};

static void add_escaped(struct buffer *body, struct slice bytes)
{
	size_t size = MIN(bytes.size, MARKER_MAX_BYTES);

	for (size_t i = 0; i < size; i++) {
		unsigned char c = bytes.data[i];
		/* Tools that print lines may trim them. */
		bool ends_line = i == size - 1 || (body->size + 1) % PART_BYTES == 0;

		if (c < ' ' || c >= 0x7f || c == '%' || c == DATA_FOLLOWS ||
		    (c == ' ' && ends_line))
			buffer_printf(body, "%%%02X", c);
		else
			buffer_add_char(body, (char)c);
	}
}

void marker_format(const struct marker *marker, struct buffer *lines)
{
	AUTO(buffer) struct buffer body = { 0 };
	const char *word = kind_words[marker->kind];

	add_escaped(&body, marker->text);
	if (marker->data.data) {
		buffer_add_char(&body, DATA_FOLLOWS);
		add_escaped(&body, marker->data);
	}
	if (!body.size && marker->tid <= 0) {
		buffer_printf(lines, PREFIX "%s\n", word);
		return;
	}

	size_t parts = MAX(howmany(body.size, PART_BYTES), 1);

	for (size_t part = 0; part < parts; part++)
		buffer_printf(lines, PREFIX "%s %d %zu/%zu %.*s\n", word, MAX(marker->tid, 0),
			      part + 1, parts, PART_BYTES, buffer_text(&body) + part * PART_BYTES);
}

static bool skip_text(struct cursor *in, const char *text)
{
	if (!slice_starts_with((struct slice){ in->at, in->left }, text))
		return false;
	cursor_bytes(in, strlen(text));
	return true;
}

static bool read_number(struct cursor *in, const char *before, uint32_t *number)
{
	unsigned digits = 0;

	if (!skip_text(in, before))
		return false;
	for (*number = 0; in->left && isdigit((unsigned char)*in->at) && digits < 9; digits++)
		*number = *number * 10 + (cursor_u8(in) - '0');
	return digits;
}

static bool read_kind(struct cursor *in, enum marker_kind *kind)
{
	for (size_t i = 0; i < LENGTH_OF(kind_words); i++) {
		*kind = i;
		if (skip_text(in, kind_words[i]))
			return true;
	}
	return false;
}

static void decode_body(struct slice body, struct buffer *plain, struct marker *out)
{
	size_t text_size = SIZE_MAX;

	buffer_truncate(plain, 0);
	for (size_t i = 0; i < body.size; i++) {
		const unsigned char *c = (const unsigned char *)body.data + i;

		if (*c == DATA_FOLLOWS && text_size == SIZE_MAX) {
			text_size = plain->size;
		} else if (*c == '%' && body.size - i > 2 && isxdigit(c[1]) && isxdigit(c[2])) {
			char digits[] = { (char)c[1], (char)c[2], '\0' };

			buffer_add_char(plain, (char)strtoul(digits, NULL, 16));
			i += 2;
		} else {
			buffer_add_char(plain, (char)*c);
		}
	}
	out->text = (struct slice){ buffer_text(plain), MIN(text_size, plain->size) };
	if (text_size != SIZE_MAX)
		out->data = (struct slice){ out->text.data + text_size, plain->size - text_size };
}

static struct marker_parts *parts_of(struct marker_reader *reader, int32_t writer)
{
	struct marker_parts *vacant = NULL;

	for (size_t i = 0; i < MARKER_MAX_WRITERS; i++) {
		if (!reader->parts[i].seen)
			vacant = &reader->parts[i];
		else if (reader->parts[i].writer == writer)
			return &reader->parts[i];
	}
	if (!vacant)
		vacant = &reader->parts[reader->evictions++ % MARKER_MAX_WRITERS];
	vacant->writer = writer;
	vacant->seen = 0;
	return vacant;
}

enum marker_line marker_read(struct marker_reader *reader, int32_t writer, struct slice line,
			     struct marker *out)
{
	uint32_t tid, part, part_count;

	line = slice_until_nul(line);
	line.size -= line.size && line.data[line.size - 1] == '\n';

	struct cursor in = cursor_of(line, false);

	*out = (struct marker){ .text = slice_of("") };
	if (!skip_text(&in, PREFIX) || !read_kind(&in, &out->kind))
		return MARKER_LINE_FOREIGN;
	if (!in.left)
		return MARKER_LINE_WHOLE;
	if (!read_number(&in, " ", &tid) || !read_number(&in, " ", &part) ||
	    !read_number(&in, "/", &part_count) || (in.left && !skip_text(&in, " ")))
		return MARKER_LINE_FOREIGN;

	struct marker_parts *parts = parts_of(reader, writer);

	if (part == 1) {
		parts->seen = 0;
		buffer_truncate(&parts->body, 0);
	}
	if (part != parts->seen + 1 || parts->body.size + in.left > MAX_BODY_BYTES) {
		parts->seen = 0;
		return MARKER_LINE_BROKEN;
	}
	buffer_add(&parts->body, in.at, in.left);
	if (++parts->seen < part_count)
		return MARKER_LINE_PARTIAL;
	parts->seen = 0;
	out->tid = (int32_t)tid;
	decode_body(buffer_slice(&parts->body), &reader->plain, out);
	return MARKER_LINE_WHOLE;
}

void marker_reader_cleanup(struct marker_reader *reader)
{
	for (size_t i = 0; i < MARKER_MAX_WRITERS; i++)
		buffer_cleanup(&reader->parts[i].body);
	buffer_cleanup(&reader->plain);
}
