/* A binary heap of threads, by when each is due. */
#pragma once

#include <stdint.h>

#include "common/base/array.h"

struct due {
	double when;
	uint32_t utid;
};

typedef ARRAY(struct due) due_heap;

/* Field by field: a whole one that is copied just after its fields were stored stalls the CPU. */
static inline void due_copy(struct due *to, const struct due *from)
{
	to->when = from->when;
	to->utid = from->utid;
}

static inline void heap_push(due_heap *heap, struct due due)
{
	size_t at = heap->count;

	if (unlikely(at == heap->capacity))
		(void)ARRAY_PUSH(*heap);
	else
		heap->count++;
	for (; at && heap->items[(at - 1) / 2].when > due.when; at = (at - 1) / 2)
		due_copy(&heap->items[at], &heap->items[(at - 1) / 2]);
	heap->items[at] = due;
}

static inline uint32_t heap_pop(due_heap *heap)
{
	struct due *items = heap->items, last = items[--heap->count];
	uint32_t utid = items[0].utid;
	size_t at = 0;

	for (size_t child; (child = 2 * at + 1) < heap->count; at = child) {
		child += child + 1 < heap->count && items[child + 1].when < items[child].when;
		if (items[child].when >= last.when)
			break;
		due_copy(&items[at], &items[child]);
	}
	items[at] = last;
	return utid;
}
