/* Names the place where a thread blocked, from its kernel stack. A zeroed one has none. */
#pragma once

#include "common/base/array.h"
#include "common/base/idmap.h"
#include "common/base/slice.h"

struct site {
	const char *name; /* as a programmer knows it; else the function */
	char *function;
};

struct sites {
	ARRAY(struct site) list; /* a site's id is its index, plus 1 */
	struct idmap by_stack;	 /* by a hash of the functions */
};

void sites_cleanup(struct sites *sites);
/* The id for a stack, innermost function first; 0 if it tells nothing. */
int16_t sites_find(struct sites *sites, const struct slice *functions, size_t count);
