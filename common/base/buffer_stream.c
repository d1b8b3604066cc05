#include "common/base/buffer_stream.h"

static ssize_t append(void *buffer, const char *bytes, size_t size)
{
	buffer_add(buffer, bytes, size);
	return (ssize_t)size;
}

FILE *buffer_open_stream(struct buffer *buffer)
{
	FILE *stream = fopencookie(buffer, "w", (cookie_io_functions_t){ .write = append });

	/* It fails only for want of memory, which ends the program everywhere. */
	if (!stream)
		abort();
	return stream;
}

void buffer_stream_cleanup(FILE **stream)
{
	fclose(*stream);
}
