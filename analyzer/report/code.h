/* `percept code`: the functions that the time went to, or one of them in detail. */
#pragma once

#include "analyzer/report/code_names.h"

struct code_options {
	enum code_weight by;
	bool total;	      /* rank functions with all that they call */
	const char *function; /* a name or a glob; or NULL */
};

int report_code(struct report *report, const struct code_options *options, struct error *err);
/* What report_code() does with a function. `by` is not the default. */
int report_one_function(struct report *report, const char *name, enum code_weight by,
			struct error *err);
