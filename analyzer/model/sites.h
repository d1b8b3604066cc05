/* Names the place where a thread blocked, from its kernel stack. */
#pragma once

#include "common/base/array.h"
#include "common/base/idmap.h"
#include "common/base/slice.h"

struct site {
	const char *name; /* such as "futex" or "pipe read"; else the function */
	char *function;
};

/* A zeroed one is empty. */
struct sites {
	ARRAY(struct site) list; /* a site's id is its index, plus 1 */
	struct idmap by_stack;	 /* by a hash of the functions */
};

void sites_cleanup(struct sites *sites);
/* The id for a stack, innermost function first; 0 if it has only the scheduler's frames. */
int16_t sites_find(struct sites *sites, const struct slice *functions, size_t count);
