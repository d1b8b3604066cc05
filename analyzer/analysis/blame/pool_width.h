/*
 * A server that starts a thread for each request has no idle ones. Its idle time is that of the
 * threads which it could have had, and did not need:
 *
 *	3 at most   ====  ====   ====       the gaps are idle, as those of three workers would be
 *	              ====    ====
 *	               ====
 */
#pragma once

#include "analyzer/analysis/blame/holds.h"

/* Sets each pool's `peak`, `width` and `is_unlimited`. */
void pool_width_find(const struct survey *survey, struct pool *pools);
/* Adds the time of the threads that the pool did without, unless they would have had no CPU. */
void pool_width_add_idle(const struct pool *pool, const struct period_frame *frame,
			 struct period *period);
