#pragma once

#include "analyzer/derive/focus.h"

/* The CPU quota of the scope's cgroup, and its period. Both are 0 if it has none. */
int quota_read(struct store *store, const struct focus *focus, double *cpus, double *period_ns,
	       struct error *err);

struct named_quota {
	char *path;	/* of its cgroup, or NULL */
	char *phrase;	/* "the CPU quota of 0.5 CPUs on nginx.service" */
	bool is_listed; /* in the table cgroup */
};

/* Finds the quota that held the thread back most in that stretch. `out` is zeroed. */
int named_quota_read(struct named_quota *out, struct store *store, const struct focus *focus,
		     uint32_t utid, int64_t start_ts, int64_t end_ts, struct error *err);
void named_quota_cleanup(struct named_quota *quota);
