/* Turns the entries and returns of an allocator's functions into EVENT_ALLOC and EVENT_FREE. */
#pragma once

#include "analyzer/ingest/callers.h"
#include "analyzer/ingest/event.h"
#include "common/base/array.h"
#include "common/base/idmap.h"
#include "common/callspec/allocator.h"
#include "common/callspec/signature.h"

#define ANOMALY_ALLOC_INNER "alloc_inner_block_kept"
#define ANOMALY_ALLOC_OFFSET "alloc_freed_at_offset"

/* A wrapper that holds more blocks than this at once is taken to keep some. */
#define MAX_INNER_BLOCKS 8

struct allocator_entry {
	const char *function; /* borrowed for good; the pointer tells functions apart */
	struct allocator allocator;
	int64_t min_bytes; /* smaller blocks give no event */
	uint64_t args[SIGNATURE_MAX_ARGS];
	uint64_t stack_pointer;
	bool is_tail_call;
	/* As for callers_find(). */
	uint32_t object;
	uint64_t bias, return_address;
};

struct allocator_return {
	const char *function;
	uint64_t stack_pointer, result;
	bool is_unfinished; /* as in a call's event */
};

struct open_allocation {
	struct allocator_entry entry;
	bool has_jumped;      /* so that another function may return for it */
	bool is_out_of_sight; /* it jumped to code that has no probes */
	unsigned nested_calls;
	int32_t tid;
	struct allocator_entry inner; /* the latest call inside it; no `function` once it is over */
	struct inner_block {
		uint64_t address, size;
	} inner_blocks[MAX_INNER_BLOCKS]; /* what those calls gave, and it has not freed */
	unsigned inner_count;
	bool has_more_blocks;
};

/* Set `callers`, which is borrowed, and zero the rest. */
struct allocator_calls {
	const struct callers *callers;
	struct idmap by_tid; /* to an index in `open`, plus 1 */
	ARRAY(struct open_allocation) open;
	/* Live blocks that begin inside an inner block: the offset, by each of the addresses. */
	struct idmap offset_by_outer, offset_by_inner;
	int64_t given_up;
	int64_t hiding_calls; /* those that kept an inner block besides their result */
	int64_t offset_frees; /* of an inner block, with no free of the outer one */
};

void allocator_calls_cleanup(struct allocator_calls *calls);

/* Each of these takes an event with its tid set. If it yields true, it has filled the event. */
bool allocator_calls_enter(struct allocator_calls *calls, const struct allocator_entry *entry,
			   struct event *event);
bool allocator_calls_return(struct allocator_calls *calls, const struct allocator_return *exit,
			    struct event *event);
/* The thread stores `value` at `address`, as posix_memalign does its result. */
bool allocator_calls_store(struct allocator_calls *calls, uint64_t address, uint64_t value,
			   struct event *event);
/* The function jumps to code that has no probes. `exit->result` is its first argument there. */
bool allocator_calls_hand_over(struct allocator_calls *calls, const struct allocator_return *exit,
			       uint64_t second_argument, struct event *event);

/* The function is at a jump that has probes at its target. */
void allocator_calls_jump(struct allocator_calls *calls, int32_t tid,
			  const struct allocator_return *exit);

/* How many calls have ended with no sign of what they gave. */
int64_t allocator_calls_unseen(const struct allocator_calls *calls);
/* Call it where events are lost: a later return could be that of another entry. */
void allocator_calls_forget(struct allocator_calls *calls);
