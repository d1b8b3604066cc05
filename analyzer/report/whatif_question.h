/* What whatif.c, which answers, shares with whatif_warnings.c. */
#pragma once

#include "analyzer/analysis/findings/diagnosis.h"
#include "analyzer/report/diagnosis.h"

/* What is being asked, and of what. */
struct question {
	const struct whatif_options *options;
	int64_t cpus;
	struct diagnosis diagnosis;   /* without --fix, only its survey and its graph */
	struct cure cures[MAX_CURES]; /* the findings', for the CPUs that were asked about */
	bool saves_work, cures_slots, splits_work;
	struct focus wider; /* with the daemons that --speedup names */
	double *speedups;
	bool *matches;		  /* by utid: for any --speedup, and then for each in turn */
	struct graph faster;	  /* with --speedup-func applied */
	size_t *function_samples; /* for each of those */
	struct scenario scenario;
};

/* Of options that change nothing, or not what they may seem to. */
void whatif_warn_of_options(struct report *report, const struct question *question);
/* Of what --speedup-func cannot follow. */
void whatif_warn_of_unseen_turns(struct report *report, const struct survey *survey);
