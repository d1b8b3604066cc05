/* Splits a stream into lines, ended by LF, CRLF or (where there is no LF at all) CR. */
#pragma once

#include <stdint.h>

#include "analyzer/ingest/stream.h"

/* A byte order mark at the start of a line is dropped. */
#define LINES_BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Set the first two; the rest starts as zero. */
struct lines {
	struct stream *stream;
	size_t max_bytes;

	int64_t number; /* of the last line, from 1 */
	int64_t bytes;	/* in all lines so far */
	bool too_long;	/* the last line had over max_bytes, and only that many were given */
	char ending;
	struct slice waiting;
};

/* 1: *out is a line less its ending, valid until the next call. 0: no more. Negative: see err. */
int lines_next(struct lines *lines, struct slice *out, struct error *err);
