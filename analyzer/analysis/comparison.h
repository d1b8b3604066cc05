/*
 * Two sets of runs, side by side. Processes are matched by their place: the programs of their
 * ancestors, and their own command line with temporary names blanked out.
 */
#pragma once

#include "analyzer/analysis/code/changes.h"
#include "analyzer/analysis/metrics.h"
#include "common/base/idmap.h"

enum side {
	SIDE_OLD,
	SIDE_NEW,
	SIDES,
};

enum aspect {
	ASPECT_BUCKET,	/* of the ledger, over the usable CPUs: they sum to the wall time */
	ASPECT_PROGRAM, /* CPU time */
	ASPECT_PATH,	/* time on the critical path, by program and state */
	ASPECT_PROCESS, /* lifetime */
	ASPECTS,
};

/* Sums over a side's runs. */
struct difference {
	char *name, *detail;
	double ns[SIDES], count[SIDES];
	double cpu_ns[SIDES]; /* ASPECT_PROCESS */
	uint64_t place;	      /* likewise: a hash of its program and those of its ancestors */
};

/* A zeroed one is empty. */
struct comparison {
	run_list runs[SIDES];
	struct differences {
		ARRAY(struct difference) list;
		struct idmap numbers; /* by a hash of the key */
	} aspects[ASPECTS];
	struct function_changes functions;
	ARRAY(char *) warnings;
	bool needs_findings; /* set it before adding runs, for the metrics of a diagnosis */
};

/* Adds each recording in the store's focus as a run. Without `details`, only its metrics. */
int comparison_add(struct comparison *comparison, enum side side, struct store *store, bool details,
		   struct error *err);
/*
 * Takes processes with their means for a run. Where just one in a place has no counterpart on each
 * side, it is the same step with other arguments, and the two become one. Yields how many are left.
 */
size_t comparison_pair_changed(struct difference *means, size_t count);
void comparison_cleanup(struct comparison *comparison);
