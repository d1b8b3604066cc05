/*
 * Matches the text that a tracepoint's format printed. Unlike scanf(), a name may hold spaces, or
 * even look like the fields that follow it.
 *
 *   %d  a number: decimal, or hex after 0x     %s  a name, as short as will match
 *   %x  a hex number, with or without 0x       %l  a name, as long as will match
 *   %w  a word: no spaces, perhaps empty       %p  as %l, of any length
 *   %D  as %d, padded with spaces
 *
 * After a name come at least two characters, or the end of the pattern.
 * The text may go on after the pattern, past a space: kernels add fields at the end.
 */
#pragma once

#include <stdint.h>

#include "common/base/slice.h"

#define PATTERN_MAX_CAPTURES 8

union capture {
	int64_t number;
	struct slice text;
};

/* Fills one capture for each conversion. */
bool pattern_match(struct slice text, const char *pattern, union capture *captures);

/* Matches at the start of the first word of `text` where that is possible. */
bool pattern_find(struct slice text, const char *pattern, union capture *captures);

static inline bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static inline bool is_blank(char c)
{
	return c == ' ' || c == '\t';
}

static inline struct slice slice_after(struct slice text, size_t size)
{
	return (struct slice){ text.data + size, text.size - size };
}

static inline struct slice slice_skip_blanks(struct slice text)
{
	while (text.size && is_blank(text.data[0]))
		text = slice_after(text, 1);
	return text;
}

static inline bool slice_contains(struct slice text, const char *part)
{
	return text.size && memmem(text.data, text.size, part, strlen(part));
}

/* Removes `prefix` if `text` starts with it. */
static inline bool slice_cut_prefix(struct slice *text, const char *prefix)
{
	if (!slice_starts_with(*text, prefix))
		return false;
	*text = slice_after(*text, strlen(prefix));
	return true;
}

static inline bool slice_cut_suffix(struct slice *text, const char *suffix)
{
	size_t size = strlen(suffix);

	if (text->size < size || memcmp(text->data + text->size - size, suffix, size) != 0)
		return false;
	text->size -= size;
	return true;
}

/* Removes and returns the first line of `text`. */
static inline struct slice slice_cut_line(struct slice *text)
{
	const char *end = text->size ? memchr(text->data, '\n', text->size) : NULL;
	struct slice line = { text->data, end ? (size_t)(end - text->data) : text->size };

	*text = slice_after(*text, line.size + (end != NULL));
	return line;
}
