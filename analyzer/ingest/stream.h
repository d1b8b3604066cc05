/* Bytes read once from start to end, and the layers that unwrap them. */
#pragma once

#include <sys/types.h>

#include "common/base/cleanup.h"
#include "common/base/error.h"
#include "common/base/slice.h"

enum wrapper {
	WRAPPER_NONE,
	WRAPPER_GZIP,
	WRAPPER_ZSTD,
	WRAPPER_ATRACE,	    /* `atrace -z`: a line "TRACE:", then zlib */
	WRAPPER_UTF16,	    /* what PowerShell makes of redirected text */
	WRAPPER_JSON_TRACE, /* a Chrome trace, around the ftrace text in its systemTraceEvents */
};

struct stream;

/* Borrows `fd`. */
struct stream *stream_new(int fd);
void stream_free(struct stream *stream);
DEFINE_AUTO(stream)

/* The wrapper that bytes starting with `head` are in. */
enum wrapper stream_wrapper(struct slice head);
/* A stream of the contents of `inner`, which it takes over. */
struct stream *stream_unwrap(struct stream *inner, enum wrapper wrapper);
/* The wrapper that was taken off last, to give this stream. */
enum wrapper stream_last_wrapper(const struct stream *stream);

/*
 * Reads ahead until `size` bytes are waiting or the stream has ended. *out is all that is waiting,
 * valid until the next peek.
 */
int stream_peek(struct stream *stream, size_t size, struct slice *out, struct error *err);
/* Moves past bytes that are waiting. */
void stream_skip(struct stream *stream, size_t size);

/* How much of the file has been read, from 0 to 1; negative for a pipe. */
double stream_progress(const struct stream *stream);

/* Copies the rest to a file with no name, in $TMPDIR. Returns its descriptor, at its start. */
int stream_save(struct stream *stream, struct error *err);
