/*
 * Tells the load balancer's lag from an affinity. With more busy threads than CPUs, a CPU whose own
 * all block stays idle for a few ticks, until the kernel moves one over. No placement cures that.
 */
#pragma once

#include "analyzer/analysis/findings/diagnosis.h"

/*
 * Of a finding of KIND_PINNED: whether it is small, and mostly that of threads that outnumber the
 * CPUs, and that kept moving among all of them. Yields 1 or 0, or an error.
 */
int balancer_explains(const struct diagnosis *diagnosis, const struct finding *finding,
		      struct store *store, struct error *err);
