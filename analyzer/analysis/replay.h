/* Predicts wall time by playing a dependency graph on another number of CPUs. */
#pragma once

#include "analyzer/analysis/graph.h"

struct prediction {
	int64_t cpus;
	int64_t work_ns; /* all CPU time */
	int64_t span_ns; /* the longest chain: the wall time with CPUs without number */
	/* No schedule beats the lower bound, and none that leaves no CPU idle needlessly is beyond
	 * the upper. */
	int64_t estimate_ns, lower_ns, upper_ns;
};

/* Fills in each prediction, whose `cpus` is set. `speedups` is by utid, or NULL. */
void replay_predict(const struct graph *graph, const double *speedups,
		    struct prediction *predictions, size_t count);

#define REPLAY_MAX_CURVE 16
/* Sets the `cpus` of a speed-up curve: powers of two, `usable` and `wanted`. Yields their number.
 */
size_t replay_plan_curve(int64_t usable, int64_t wanted, struct prediction *curve);
