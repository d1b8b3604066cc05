/* What diff and check share: runs from the command line, and gates. */
#pragma once

#include "analyzer/report/diagnosis.h"
#include "cli/args.h"

/* --fail-if */
extern const struct option_spec gate_options[];

struct gate_check {
	const struct args *args;
	ARRAY(struct gate) gates;
	struct comparison comparison;
	struct report report;
};

/* `check` is zeroed. Gates about a change are refused unless it `compares`. */
int gate_check_begin(struct gate_check *check, const struct args *args, bool compares,
		     struct error *err);
void gate_check_cleanup(struct gate_check *check);
/* Adds the runs in a file, or in files with commas between their names. */
int gate_check_add(struct gate_check *check, enum side side, const char *paths, bool details,
		   struct error *err);
/* Adds the warnings and the gates to the report. Yields the exit status. */
int gate_check_conclude(struct gate_check *check);
