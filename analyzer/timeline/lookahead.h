/*
 * With many threads, each one that wakes misses the CPU's caches. So a pass asks for a thread's
 * items some steps before it needs them. Asking for a whole batch's at once does not work: the CPU
 * drops most of the requests.
 */
#pragma once

#include "analyzer/timeline/walk.h"

struct lookahead {
	void (*take)(void *state, const struct step *steps, size_t count);
	void (*prefetch)(const void *state, uint32_t utid);
	/* Somewhat later, for what those items lead to; or NULL. */
	void (*prefetch_more)(const void *state, uint32_t utid);
};

/* Gives the steps to `take`, in order. Up to CACHED_THREADS, nothing is prefetched. */
void lookahead_take(const struct lookahead *pass, void *state, size_t threads,
		    const struct step *steps, size_t count);

static inline void prefetch_bytes(const void *item, size_t bytes)
{
	for (size_t at = 0; at < bytes - 1; at += 64)
		__builtin_prefetch((const char *)item + at);
	__builtin_prefetch((const char *)item + bytes - 1);
}

#define PREFETCH(item) prefetch_bytes(item, sizeof(*(item)))
