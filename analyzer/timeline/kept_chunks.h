/*
 * A short timeline's packed chunks, in memory. A diagnosis walks them several times, and only the
 * first walk then needs the store and its lock.
 */
#pragma once

#include "analyzer/timeline/chunks.h"

/* *out is NULL for a long timeline, whose few kept chunks would spare little. */
int kept_chunks_new(struct store *store, int64_t recording_id, struct kept_chunks **out,
		    struct error *err);
void kept_chunks_free(struct kept_chunks *kept);

/* For these two, `kept` may be NULL. This yields NULL unless that chunk is kept. */
const struct packed_chunk *kept_chunks_find(struct kept_chunks *kept, int64_t number);
/* Takes the chunk's bytes over, if there is room. Call it with the store locked. */
void kept_chunks_offer(struct kept_chunks *kept, int64_t number, struct packed_chunk *chunk);
