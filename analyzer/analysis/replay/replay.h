/* Plays a dependency graph again, on other CPUs or with something changed, for its wall time. */
#pragma once

#include "analyzer/analysis/replay/graph.h"

/* What would be different if a finding were mended. A zeroed one changes nothing. */
struct cure {
	bool *members;	   /* by utid: the threads that this group of fields is about */
	double width;	   /* above 0: their work is split, over at most this many CPUs in all */
	bool fills_cpus;   /* that width is for the CPUs that were usable, and grows with them */
	double most_width; /* above 0: but no further than this */
	bool spared_buckets[BLAME_BUCKETS]; /* the work done in these is not split */
	bool goes_first, skips_locks, skips_spins, skips_work;
	bool splits_served; /* so is the work that daemons do for them */
	bool skips_latency; /* they no longer wake idle CPUs */
	unsigned delays;    /* a bit for each wake source that they no longer wait for */
	uint32_t slots;	    /* above 0: they have this many job slots */

	double *stolen_shares; /* by utid: the share of its work that goes away; or NULL */
	unsigned losses;       /* a bit for each enum loss that no thread has any more */
	uint32_t added_cpus;
	uint32_t early_job,
		first_job; /* if set, the one starts just before the other, its sibling */
};

#define MAX_CURES 7

/* What a replay makes of the waits that the trace does not explain. */
enum doubt {
	DOUBT_LIKELY, /* a guessed waker is the true one, and unknown time passes as it did */
	DOUBT_BEST,   /* they take no time */
	DOUBT_WORST,  /* they take as long as they did, and until the guessed waker is ready */
};

struct scenario {
	double cpus;
	/* Other work, the quota and pinning cost what they did; or else nothing. */
	bool keeps_losses;
	const double *speedups; /* by utid, or NULL */
	uint32_t slots;		/* above 0: every parent with job slots has this many */
	const struct cure *cures[MAX_CURES]; /* those not used are NULL */
	enum doubt doubt;
	/*
	 * If it is there and above 0, the replay may stop once it is sure to take longer. Its
	 * wall_ns is then only a lower bound. Another thread may set the limit meanwhile.
	 */
	const _Atomic double *limit_ns;
};

/* Declares `at`, a pointer to each of its cures in turn. */
#define EACH_CURE(at, scenario) /* NOLINTNEXTLINE(bugprone-macro-parentheses) */ \
	for (const struct cure *const *at = (scenario)->cures;                   \
	     (at) < (scenario)->cures + MAX_CURES && *(at); (at)++)

struct outcome {
	double wall_ns;
	double chain_work_ns; /* the work on the chain that ended it */
	double wait_work_ns;  /* the most work that could go with the cured waits */
	size_t most_working; /* threads at once, of those whose work no cure splits or puts first */
	double served_ns;    /* daemons' work */
	double request_ns;   /* work that went with the cured waits for the disk */
};

/* A replay may hold a block for each thread. Where that would be too much, replays take turns. */
bool replay_fits_beside_others(const struct graph *graph);
/* A failure to read the graph back is left for spill_check(). */
struct outcome replay_play(const struct graph *graph, const struct scenario *scenario);
