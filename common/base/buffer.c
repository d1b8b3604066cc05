#include "common/base/buffer.h"

#include <stdarg.h>
#include <stdio.h>

#include "common/base/mem.h"

void buffer_cleanup(struct buffer *buffer)
{
	free(buffer->data);
	*buffer = (struct buffer){ 0 };
}

void buffer_truncate(struct buffer *buffer, size_t size)
{
	if (size < buffer->size) {
		buffer->size = size;
		buffer->data[size] = '\0';
	}
}

char *buffer_reserve(struct buffer *buffer, size_t size)
{
	if (!buffer->data || size >= buffer->capacity - buffer->size) {
		buffer->capacity = MAX(buffer->size + size + 1, buffer->capacity * 2);
		buffer->data = mem_resize(buffer->data, buffer->capacity, 1);
		buffer->data[buffer->size] = '\0';
	}
	return buffer->data + buffer->size;
}

void buffer_commit(struct buffer *buffer, size_t size)
{
	buffer->size += size;
	buffer->data[buffer->size] = '\0';
}

void buffer_add(struct buffer *buffer, const void *data, size_t size)
{
	char *end = buffer_reserve(buffer, size);

	if (size)
		memcpy(end, data, size);
	buffer_commit(buffer, size);
}

void buffer_add_char(struct buffer *buffer, char c)
{
	*buffer_reserve(buffer, 1) = c;
	buffer_commit(buffer, 1);
}

void buffer_add_text(struct buffer *buffer, const char *text)
{
	buffer_add(buffer, text, strlen(text));
}

void buffer_add_integer(struct buffer *buffer, int64_t value)
{
	char digits[20], *at = digits + sizeof(digits);
	uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;

	do
		*--at = (char)('0' + rest % 10);
	while (rest /= 10);
	if (value < 0)
		*--at = '-';
	buffer_add(buffer, at, digits + sizeof(digits) - at);
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
	size_t room = 64;

	for (;;) {
		va_list args;

		va_start(args, format);
		int size = vsnprintf(buffer_reserve(buffer, room), room + 1, format, args);
		va_end(args);
		if (size < 0 || (size_t)size <= room) {
			buffer_commit(buffer, MAX(size, 0));
			return;
		}
		room = size;
	}
}

char *buffer_take(struct buffer *buffer)
{
	buffer_reserve(buffer, 0);
	char *text = buffer->data;

	*buffer = (struct buffer){ 0 };
	return text;
}
