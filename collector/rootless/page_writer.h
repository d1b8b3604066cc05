/*
 * Lays records out as the kernel's trace buffer does, so that one reader serves every recording.
 * A page is its first record's time, the length of its records, and the records. Each of those has
 * a word with its length and the time since the one before.
 */
#pragma once

#include "common/base/buffer.h"
#include "common/tracefile/writer.h"

#define PAGE_WRITER_PAGE_BYTES 4096
/* A longer record would need another kind of header. */
#define PAGE_WRITER_MAX_RECORD_BYTES 112

/* One CPU's. A zeroed one is empty. */
struct page_writer {
	struct buffer pages; /* whole ones; empty it to begin a new page */
	uint64_t used;	     /* of the last page's room for records */
	int64_t last_ts;
};

/* Describes such pages. */
struct tracefile_header page_writer_header(uint32_t cpu_count);
/* The record's size is a multiple of 4. A time before the last record's is taken as that. */
void page_writer_add(struct page_writer *writer, int64_t ts, struct slice record);
