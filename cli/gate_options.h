/* What diff and check share: runs from the command line, and gates. */
#pragma once

#include "analyzer/report/diagnosis.h"
#include "cli/args.h"

/* --fail-if */
extern const struct option_spec gate_options[];

struct judging {
	const struct args *args;
	ARRAY(struct gate) gates;
	struct comparison comparison;
	struct report report;
};

/* `judging` is zeroed. Gates about a change are refused unless it `compares`. */
int judging_begin(struct judging *judging, const struct args *args, bool compares,
		  struct error *err);
void judging_cleanup(struct judging *judging);
/* Adds the runs in a file, or in files with commas between their names. */
int judging_add(struct judging *judging, enum side side, const char *paths, bool details,
		struct error *err);
/* Adds the warnings and the gates to the report. Yields the exit status. */
int judging_conclude(struct judging *judging);
