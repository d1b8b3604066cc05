/* Growing bytes, always followed by a NUL. A zeroed buffer is empty. */
#pragma once

#include <stdint.h>

#include "common/base/compiler.h"
#include "common/base/slice.h"

struct buffer {
	char *data;
	size_t size;
	size_t capacity;
};

/* Releases the bytes and leaves the buffer empty; AUTO(buffer) calls it. */
void buffer_cleanup(struct buffer *buffer);
void buffer_truncate(struct buffer *buffer, size_t size);

/* Room for `size` more bytes. Write there, then call buffer_commit() with the number written. */
char *buffer_reserve(struct buffer *buffer, size_t size);
void buffer_commit(struct buffer *buffer, size_t size);

void buffer_add(struct buffer *buffer, const void *data, size_t size);
void buffer_add_char(struct buffer *buffer, char c);
void buffer_add_text(struct buffer *buffer, const char *text);
/* In decimal; several times faster than buffer_printf(). */
void buffer_add_integer(struct buffer *buffer, int64_t value);
PRINTF_LIKE(2) void buffer_printf(struct buffer *buffer, const char *format, ...);

/* The contents as a string that the caller frees. Leaves the buffer empty. */
char *buffer_take(struct buffer *buffer);

static inline const char *buffer_text(const struct buffer *buffer)
{
	return buffer->data ? buffer->data : "";
}

static inline struct slice buffer_slice(const struct buffer *buffer)
{
	return (struct slice){ buffer_text(buffer), buffer->size };
}
