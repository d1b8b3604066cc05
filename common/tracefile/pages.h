/* Finds one stream's ring-buffer pages, a batch at a time. Any thread can then read a batch. */
#pragma once

#include "common/tracefile/reader.h"

/* Set `file` and `stream`, which it borrows, and zero the rest. */
struct page_finder {
	const struct tracefile *file;
	const struct tracefile_stream *stream;
	bool has_begun, has_ended;
	uint64_t offset;      /* of the next batch */
	uint64_t chunks_left; /* or, in a spool, chunks found */
	uint64_t bytes_found; /* of the file */
};

struct page_batch {
	enum {
		BATCH_PLAIN,
		BATCH_PACKED,
		BATCH_LOST
	} kind;
	struct extent extent;
	uint32_t plain_size;
};

/*
 * 1: *out is the next batch. 0: no more. -ENODATA: the file is cut short here. Any error is final.
 */
int page_finder_next(struct page_finder *finder, struct page_batch *out, struct error *err);

/*
 * Replaces `pages`, and yields 1. -EBADMSG: the batch is damaged, and reading may go on. Any other
 * error is final. `packed` is scratch space, which like the unpacker serves one thread at a time.
 */
int page_batch_read(const struct tracefile *file, const struct page_batch *batch,
		    struct unpacker *unpacker, struct buffer *packed, struct buffer *pages,
		    struct error *err);
