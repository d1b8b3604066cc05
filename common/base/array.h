/* Growing arrays of any type. A zeroed one is empty; free(array.items) releases it. */
#pragma once

#include <string.h>

#include "common/base/mem.h"

#define ARRAY(type)                                                   \
	struct {                                                      \
		type *items; /* NOLINT(bugprone-macro-parentheses) */ \
		size_t count;                                         \
		size_t capacity;                                      \
	}

/* Appends a zeroed item and yields its address, which the next push may move. */
#define ARRAY_PUSH(array)                                                                 \
	((array).items = array_with_room((array).items, (array).count, &(array).capacity, \
					 sizeof(*(array).items)),                         \
	 &(array).items[(array).count++])

/* Declares `item`, a pointer to each item in turn. */
#define ARRAY_EACH(item, array) /* NOLINTNEXTLINE(bugprone-macro-parentheses) */ \
	for (__typeof__(*(array).items) *item = (array).items;                   \
	     (item) && (item) != (array).items + (array).count; (item)++)

#define ARRAY_SORT(array, compare)                                                            \
	((array).count ? qsort((array).items, (array).count, sizeof(*(array).items), compare) \
		       : (void)0)

/* In an array sorted by `field`: the last item whose field is at most `key`, or NULL. */
#define ARRAY_FLOOR(array, field, key)                              \
	({                                                          \
		size_t low_ = 0, high_ = (array).count;             \
		while (low_ < high_) {                              \
			size_t middle_ = low_ + (high_ - low_) / 2; \
			if ((array).items[middle_].field <= (key))  \
				low_ = middle_ + 1;                 \
			else                                        \
				high_ = middle_;                    \
		}                                                   \
		low_ ? &(array).items[low_ - 1] : NULL;             \
	})

/* -1, 0 or 1, for a comparison function. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* AUTO(array): releases an ARRAY's items. */
static inline void array_cleanup(void *array)
{
	mem_cleanup(array);
}

static inline void *array_with_room(void *items, size_t count, size_t *capacity, size_t size)
{
	if (unlikely(!items || count == *capacity)) {
		*capacity = count + count / 2 + 4;
		items = mem_resize(items, *capacity, size);
	}
	memset((char *)items + count * size, 0, size);
	return items;
}
