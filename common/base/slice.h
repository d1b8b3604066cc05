/* Borrowed bytes, with no NUL after them. */
#pragma once

#include <stdbool.h>
#include <string.h>

struct slice {
	const char *data;
	size_t size;
};

static inline struct slice slice_of(const char *text)
{
	return (struct slice){ text, text ? strlen(text) : 0 };
}

/* The part before the first NUL: the text in a fixed-size field. */
static inline struct slice slice_until_nul(struct slice slice)
{
	return (struct slice){ slice.data,
			       slice.data && slice.size ? strnlen(slice.data, slice.size) : 0 };
}

static inline bool slice_starts_with(struct slice slice, const char *prefix)
{
	size_t size = strlen(prefix);

	return slice.size >= size && (!size || memcmp(slice.data, prefix, size) == 0);
}

static inline bool slice_equals(struct slice slice, const char *text)
{
	return slice.size == strlen(text) && slice_starts_with(slice, text);
}
