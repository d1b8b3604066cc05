/* Follows each process's blocks from allocation to free. Memory follows the blocks not yet freed.
 */
#pragma once

#include "analyzer/model/model.h"

enum block_end {
	BLOCK_LIVE, /* at the end of the recording */
	BLOCK_FREED,
	BLOCK_RESIZED,
	BLOCK_REUSED, /* its address was given out again, so its free was missed */
	BLOCK_EXEC,
	BLOCK_EXIT,
	BLOCK_UNTRACED, /* it was live when the tracing of allocations stopped */
};

struct block {
	int64_t ts, end_ts; /* the second is NO_TS for BLOCK_LIVE */
	uint64_t address;
	int64_t size;
	const char *function, *caller; /* or NULL */
	uint32_t utid, free_utid;      /* the second may be 0 */
	enum block_end end;
};

struct heaps_sink {
	/* Once for each block, which is valid until the function returns. */
	void (*ended)(void *context, const struct block *block);
	void *context;
};

struct heaps;

/* Borrows the model. */
struct heaps *heaps_new(const struct model *model, struct heaps_sink sink);
void heaps_free(struct heaps *heaps);

/* Takes allocations, frees, execs and EVENT_ALLOC_STOP, after the model has. */
void heaps_feed(struct heaps *heaps, const struct event *event);
/* Ends the remaining blocks. Call it after model_finish(). */
void heaps_finish(struct heaps *heaps);
/* When the tracing of allocations stopped early, or NO_TS. */
int64_t heaps_stopped_ts(const struct heaps *heaps);

/* Whether a block began inside a live one of the same function, whose free was thus missed. */
bool heaps_have_missed_frees(const struct heaps *heaps);
/* Whether a block lay inside a live one of another function, as a pool's blocks do. */
bool heaps_have_layers(const struct heaps *heaps);
