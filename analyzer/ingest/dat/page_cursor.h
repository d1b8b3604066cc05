/*
 * Walks the records of the kernel's ring-buffer pages. libtraceevent's kbuffer does the same, but
 * trusts each length in a page; these pages come from files that anyone may have made.
 *
 * A page is a u64 time, a word with its length and loss flags, and records. A record starts with
 * 5 bits of type or length and 27 bits to add to the time.
 */
#pragma once

#include "common/base/cursor.h"

#define RING_MAX_SHORT_TYPE 28
#define RING_DELTA_BITS 27

struct ring {
	/* Set these before ring_load(). */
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

/* Borrows `pages` until ring_next() is false. */
void ring_load(struct ring *ring, struct slice pages);
/* Adds to ring->lost. */
void ring_lose(struct ring *ring, int64_t count);
bool ring_next_slowly(struct ring *ring);

static inline void ring_split(const struct ring *ring, uint32_t *type, uint32_t *delta)
{
	uint32_t head = load_u32(ring->at, ring->big_endian);

	*type = unlikely(ring->big_endian) ? head >> RING_DELTA_BITS : head & 31;
	*delta = unlikely(ring->big_endian) ? head & ((1U << RING_DELTA_BITS) - 1) : head >> 5;
}

/* Moves to the next record. False when the pages are used up. */
static inline bool ring_next(struct ring *ring)
{
	uint32_t type, delta;

	if (unlikely(ring->end - ring->at < 4))
		return ring_next_slowly(ring);
	ring_split(ring, &type, &delta);

	size_t size = 4 * (size_t)type;

	if (unlikely(type - 1 >= RING_MAX_SHORT_TYPE || size + 4 > (size_t)(ring->end - ring->at)))
		return ring_next_slowly(ring);
	ring->ts += delta;
	ring->record = (struct slice){ ring->at + 4, size };
	ring->at += 4 + size;
	return true;
}
