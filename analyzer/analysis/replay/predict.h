/* Predicts the wall time of a scenario on several numbers of CPUs, with bounds. */
#pragma once

#include "analyzer/analysis/replay/replay.h"

/*
 * The same work takes more or less CPU time in another run: CPUs share caches, cores and a power
 * budget. The bounds allow for this factor either way.
 */
#define WORK_ALLOWANCE 1.25

struct prediction {
	int64_t daemon_ns; /* the work of daemons, beside work_ns */
	int64_t cpus;
	int64_t work_ns; /* all CPU time */
	int64_t span_ns; /* the longest chain: the wall time with CPUs without number */
	/*
	 * No schedule beats the lower bound, and none that leaves no CPU idle needlessly is beyond
	 * the upper, while the work keeps within its allowance.
	 */
	int64_t estimate_ns, lower_ns, upper_ns;
	int64_t baseline_ns; /* the replay with nothing changed, on the CPUs that were usable */
};

#define MAX_CURVE_POINTS 16

struct curve {
	struct prediction points[MAX_CURVE_POINTS];
	size_t count;
	double misfit; /* the baseline against the recorded time, if it is far too long; or 0 */
};

/*
 * Predicts for powers of two, for the usable CPUs, which `scenario` has, and for `wanted_cpus`,
 * which may be 0.
 */
int predict_curve(const struct graph *graph, const struct scenario *scenario, int64_t wanted_cpus,
		  struct curve *out, struct error *err);
