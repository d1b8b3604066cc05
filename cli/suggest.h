/* Finds what a mistyped word was meant to be. Set `typed`, offer each candidate, read `best`. */
#pragma once

#include <stddef.h>

#include "common/base/slice.h"

struct suggestion {
	struct slice typed;
	const char *best; /* NULL while no candidate is near */
	size_t distance;
};

/* Borrows `candidate`. Of equally near ones, the first is kept. */
void suggestion_offer(struct suggestion *suggestion, const char *candidate);
