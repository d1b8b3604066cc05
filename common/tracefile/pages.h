/* Reads one stream's ring-buffer pages, a batch at a time. */
#pragma once

#include "common/tracefile/reader.h"

/* Set `file` and `stream`, which it borrows, and zero the rest. */
struct page_reader {
	const struct tracefile *file;
	const struct tracefile_stream *stream;
	bool has_begun, has_ended;
	uint64_t offset;      /* of the next batch */
	uint64_t chunks_left; /* or, in a spool, chunks read */
	uint64_t bytes_read;  /* of the file */
	struct buffer pages;
};

/* For AUTO(page_reader). */
void page_reader_cleanup(struct page_reader *reader);

/*
 * 1: reader->pages holds the next pages. 0: no more. -EBADMSG: a batch is damaged, and reading may
 * go on. -ENODATA: the file is cut short here. Any other error is final.
 * `packed` is scratch space, which readers on one thread can share, as they can the unpacker.
 */
int page_reader_next(struct page_reader *reader, struct unpacker *unpacker, struct buffer *packed,
		     struct error *err);
