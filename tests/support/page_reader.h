/* Reads one stream's batches of pages in turn. */
#pragma once

#include "common/tracefile/pages.h"

struct page_reader {
	struct page_finder finder;
	struct unpacker unpacker;
	struct buffer packed, pages;
};

static inline void page_reader_cleanup(struct page_reader *reader)
{
	unpacker_cleanup(&reader->unpacker);
	buffer_cleanup(&reader->packed);
	buffer_cleanup(&reader->pages);
}

static inline int page_reader_next(struct page_reader *reader, struct error *err)
{
	struct page_batch batch;
	int rc = page_finder_next(&reader->finder, &batch, err);

	if (rc > 0)
		rc = page_batch_read(reader->finder.file, &batch, &reader->unpacker,
				     &reader->packed, &reader->pages, err);
	reader->finder.has_ended |= rc < 0 && rc != -EBADMSG;
	return rc;
}
