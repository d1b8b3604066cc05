#include "collector/probes/rate_guard.h"

#include "common/base/units.h"

/*
 * In a shorter sample, one preemption of the calling thread would bring its rate under the limit.
 */
#define SHORTEST_SAMPLE_NS (200 * NS_PER_MS)

static int64_t per_second(int64_t hits, int64_t ns)
{
	return (int64_t)((double)hits * NS_PER_S / (double)ns);
}

int64_t rate_guard_sample(struct rate_guard *guard, int64_t now_ns, int64_t hits, int64_t max_rate)
{
	int64_t ns = now_ns - guard->sampled_ns, new_hits = hits - guard->sampled_hits;

	if (ns < SHORTEST_SAMPLE_NS)
		return 0;
	if (per_second(new_hits, ns) > max_rate)
		*guard = (struct rate_guard){ now_ns, hits, guard->hot_ns + ns,
					      guard->hot_hits + new_hits };
	else
		*guard = (struct rate_guard){ now_ns, hits, 0, 0 };
	return guard->hot_ns >= NS_PER_S ? per_second(guard->hot_hits, guard->hot_ns) : 0;
}
