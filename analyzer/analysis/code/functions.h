/* Adds up the samples' time for each function, and writes function_summary. */
#pragma once

#include "analyzer/analysis/code/weights.h"

int functions_write(const struct weights *weights, struct store *store, const struct focus *focus,
		    struct error *err);
