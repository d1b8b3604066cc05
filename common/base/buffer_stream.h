/* A stream that appends to a buffer, for code that prints. */
#pragma once

#include <stdio.h>

#include "common/base/buffer.h"
#include "common/base/cleanup.h"

/* The buffer has all that was written once the stream is closed; AUTO(buffer_stream) does that. */
FILE *buffer_open_stream(struct buffer *buffer);
void buffer_stream_cleanup(FILE **stream);
