/* A call's time, by what its thread was doing. The `call` table and the live views split with this.
 */
#pragma once

#include <sys/param.h>

#include "analyzer/model/change.h"
#include "common/base/array.h"

/* Give it the first three, and leave the rest zeroed. */
struct call_split {
	int64_t id, ts, end_ts; /* end_ts: INT64_MAX until it is known */
	int64_t running_ns, runnable_ns, blocked_ns;
	struct change longest_wait;
	int64_t longest_wait_ns;
};

typedef ARRAY(struct call_split) call_split_list;

/* Adds the part of a stretch of the call's thread that is within the call, and before `until_ts`.
 */
static inline void call_split_take(struct call_split *split, const struct change *stretch,
				   int64_t until_ts)
{
	int64_t ns = MAX(MIN(until_ts, split->end_ts) - MAX(stretch->ts, split->ts), 0);

	if (stretch->state == STATE_RUNNING) {
		split->running_ns += ns;
	} else if (state_is_queued(stretch->state)) {
		split->runnable_ns += ns;
	} else if (state_is_blocked(stretch->state)) {
		split->blocked_ns += ns;
		if (ns > split->longest_wait_ns) {
			split->longest_wait = *stretch;
			split->longest_wait_ns = ns;
		}
	}
}

/* The rest of a call that has ended. */
static inline int64_t call_split_unknown_ns(const struct call_split *split)
{
	return split->end_ts - split->ts - split->running_ns - split->runnable_ns -
	       split->blocked_ns;
}
