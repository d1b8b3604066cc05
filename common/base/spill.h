/*
 * Lists of 16-byte records that may outgrow memory. The lists of one spill share a budget of
 * memory, and the blocks beyond it go to a temporary file with no name. One thread appends; once it
 * has finished, any number may read.
 */
#pragma once

#include <stdint.h>

#include "common/base/array.h"
#include "common/base/error.h"

#define SPILL_RECORD_BYTES 16

struct spill;

/* A zeroed one is empty. */
struct spill_list {
	ARRAY(uint32_t) blocks; /* the full ones, as the spill numbers them */
	char *tail;
	uint32_t tail_count, tail_capacity;
};

/*
 * Each list holds one block in memory, so blocks are smaller if `list_count` is large. If the file
 * cannot be written, the blocks stay in memory.
 */
struct spill *spill_new(size_t budget_bytes, size_t list_count);
/* The most memory that the buffers take, if one reader reads all the lists at once. */
size_t spill_reading_bytes(const struct spill *spill, size_t list_count);
void spill_free(struct spill *spill);
DEFINE_AUTO(spill)
/* Reports a failure of any spill_read() so far. */
int spill_check(const struct spill *spill, struct error *err);

void spill_list_cleanup(struct spill_list *list);
void spill_make_room(struct spill *spill, struct spill_list *list);

/* Yields the place for one more record. */
static inline void *spill_append(struct spill *spill, struct spill_list *list)
{
	if (unlikely(list->tail_count == list->tail_capacity))
		spill_make_room(spill, list);
	return list->tail + (size_t)SPILL_RECORD_BYTES * list->tail_count++;
}

static inline size_t spill_block_count(const struct spill_list *list)
{
	return list->blocks.count + (list->tail_count > 0);
}

/*
 * Yields the records of one block, and sets *count; that is 0 if they cannot be read. *buffer is
 * NULL at first, holds what is read from the file, and is the caller's to free.
 */
const void *spill_read(struct spill *spill, const struct spill_list *list, size_t block,
		       void **buffer, size_t *count);
