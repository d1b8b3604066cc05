/* Makes the graph of a program in which some functions, and all that they call, are faster. */
#pragma once

#include "analyzer/analysis/replay/graph.h"

struct speedup {
	const char *who;
	double factor;
};

/*
 * `out` is zeroed, and borrows `graph`, which has samples. Counts the samples of each function in
 * `counts`. A failure to read `graph` back is left for spill_check().
 */
void faster_build(struct graph *out, const struct graph *graph, const struct survey *survey,
		  const struct speedup *functions, size_t function_count, size_t *counts);
