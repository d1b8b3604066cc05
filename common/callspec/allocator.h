/*
 * What an allocator's function does with its arguments. A *kind* is the name of the C function that
 * it is called like, such as "calloc"; "calloc+1" has one more argument, such as a pool, in front.
 */
#pragma once

#include <stdint.h>

#include "common/base/error.h"

/* No block is this large, and sums of sizes stay far from overflowing. */
#define ALLOCATION_MAX_BYTES (1LL << 48)

/* Each number is an argument's, from 1; or 0 if there is no such argument. */
struct allocator {
	unsigned freed; /* the block that it frees or resizes */
	unsigned size;	/* with none, it only frees */
	unsigned count; /* multiplies the size */
	unsigned out;	/* where it stores the address, in place of returning it */
	bool is_aligned;
};

/* The kinds in turn, with those that only free first; then NULL. */
const char *allocator_kind(size_t index);
int allocator_parse(const char *kind, struct allocator *out, struct error *err);

/* The signature that fetches its arguments and result. The caller frees it. */
char *allocator_signature(const struct allocator *allocator);
/*
 * A --where condition that passes each call that frees a block or asks for `min_bytes` or more, and
 * as few others as it can. It may be empty. The caller frees it.
 */
char *allocator_condition(const struct allocator *allocator, int64_t min_bytes);
