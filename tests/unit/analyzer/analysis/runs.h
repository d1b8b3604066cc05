/* Lists of runs, for the tests of metrics and gates. */
#pragma once

#include "analyzer/analysis/metrics.h"

/* A run for each value, in which every metric has that value. The caller frees its items. */
#define RUNS(...) \
	runs_of((const double[]){ __VA_ARGS__ }, sizeof((double[]){ __VA_ARGS__ }) / sizeof(double))

static inline run_list runs_of(const double *values, size_t count)
{
	run_list runs = { 0 };

	for (size_t i = 0; i < count; i++) {
		struct run *run = ARRAY_PUSH(runs);

		for (int metric = 0; metric < METRIC_COUNT; metric++)
			run->values[metric] = values[i];
	}
	return runs;
}
