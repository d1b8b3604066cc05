#include "analyzer/timeline/lookahead.h"

#define SLICE_STEPS 2
/* Further ahead, the requests at the start of each batch come all at once. */
#define AHEAD_STEPS 8

/* A thread that runs or queues has had a step lately. Yields where it stopped. */
static size_t prefetch_until(void (*prefetch)(const void *, uint32_t), const void *state,
			     const struct step *steps, size_t at, size_t end)
{
	for (; prefetch && at < end; at++)
		if (!state_is_active(steps[at].from.state))
			prefetch(state, steps[at].to.utid);
	return at;
}

void lookahead_take(const struct lookahead *pass, void *state, size_t threads,
		    const struct step *steps, size_t count)
{
	size_t distance = pass->prefetch_more ? 2 * AHEAD_STEPS : AHEAD_STEPS;

	if (threads <= CACHED_THREADS) {
		pass->take(state, steps, count);
		return;
	}
	for (size_t at = 0, far = 0, near = 0; at < count; at += SLICE_STEPS) {
		far = prefetch_until(pass->prefetch, state, steps, far, MIN(at + distance, count));
		near = prefetch_until(pass->prefetch_more, state, steps, near,
				      MIN(at + AHEAD_STEPS, count));
		pass->take(state, steps + at, MIN(SLICE_STEPS, count - at));
	}
}
