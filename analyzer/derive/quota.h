#pragma once

#include "analyzer/derive/focus.h"

/* The CPU quota of the scope's cgroup, and its period. Both are 0 if it has none. */
int quota_read(struct store *store, const struct focus *focus, double *cpus, double *period_ns,
	       struct error *err);
