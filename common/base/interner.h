/* Numbers strings of bytes from 1, so that equal ones have equal numbers. A zeroed one is empty. */
#pragma once

#include "common/base/array.h"
#include "common/base/idmap.h"
#include "common/base/slice.h"

struct interner {
	ARRAY(struct slice) texts; /* by number - 1: copies, each with a NUL after it */
	struct idmap numbers;	   /* by hash */
};

void interner_cleanup(struct interner *interner);
/* Yields the text's number. A new one is one more than texts.count was. */
uint32_t interner_add(struct interner *interner, struct slice text);

/* Yields a copy of the text that lasts as long as the interner. */
static inline const char *interner_keep(struct interner *interner, struct slice text)
{
	uint32_t number = interner_add(interner, text);

	return interner->texts.items[number - 1].data;
}
