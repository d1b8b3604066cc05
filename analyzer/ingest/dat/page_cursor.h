/*
 * Walks the records of the kernel's ring-buffer pages. libtraceevent's kbuffer does the same, but
 * trusts each length in a page; these pages come from files that anyone may have made.
 *
 * A page is a u64 time, a word with its length and loss flags, and records. A record starts with
 * 5 bits of type or length and 27 bits to add to the time.
 */
#pragma once

#include "common/base/cursor.h"

#define RECORD_MAX_SHORT_TYPE 28
#define RECORD_DELTA_BITS 27
/* Another CPU has unpacked the pages, so they are asked for some records before they are read. */
#define PREFETCH_BYTES 512

struct page_cursor {
	/* Set these before page_cursor_load(). */
	uint32_t page_size;
	uint8_t word_size; /* the kernel's long */
	bool big_endian;

	uint64_t ts;	     /* of `record` */
	struct slice record; /* from common_type on */
	/* Events are missing before `record`: how many, or -1. The caller sets it back to 0. */
	int64_t lost;
	uint64_t damaged_pages;

	const char *at, *end; /* the rest of this page's records */
	struct slice pages;   /* those after it */
};

/* Borrows `pages` until page_cursor_next() is false. */
void page_cursor_load(struct page_cursor *cursor, struct slice pages);
/* Adds to cursor->lost. */
void page_cursor_add_loss(struct page_cursor *cursor, int64_t count);
/* The part of page_cursor_next() that handles a new page, and records other than short events. */
bool page_cursor_next_slowly(struct page_cursor *cursor);

static inline void page_cursor_read_header(const struct page_cursor *cursor, uint32_t *type,
					   uint32_t *delta)
{
	uint32_t head = load_u32(cursor->at, cursor->big_endian);

	*type = unlikely(cursor->big_endian) ? head >> RECORD_DELTA_BITS : head & 31;
	*delta = unlikely(cursor->big_endian) ? head & ((1U << RECORD_DELTA_BITS) - 1) : head >> 5;
}

/* Moves to the next record if it is a short event in this page, as nearly all are. */
static inline bool page_cursor_next_quickly(struct page_cursor *cursor)
{
	const char *at = cursor->at;
	size_t left = cursor->end - at;
	uint32_t type, delta;

	if (unlikely(left < 4))
		return false;
	page_cursor_read_header(cursor, &type, &delta);

	size_t size = 4 * (size_t)type;

	if (unlikely(type - 1 >= RECORD_MAX_SHORT_TYPE || size + 4 > left))
		return false;
	__builtin_prefetch(at + PREFETCH_BYTES);
	cursor->ts += delta;
	cursor->record = (struct slice){ at + 4, size };
	cursor->at = at + 4 + size;
	return true;
}

/* Moves to the next record. False when the pages are used up. */
static inline bool page_cursor_next(struct page_cursor *cursor)
{
	return page_cursor_next_quickly(cursor) || page_cursor_next_slowly(cursor);
}
