/*
 * A thread that runs for less than the sampler's period mostly ends with no sample. Which of its
 * kin do get one is chance, so a near one that ran about as long is a fair draw. One with the same
 * arguments is preferred.
 */
#pragma once

#include "analyzer/analysis/code/sampled_waits.h"
#include "common/base/array.h"

/* What a thread ran in the window. */
struct short_run {
	struct kinship kinship;
	int64_t ts, running_ns;
};

/* A zeroed one is empty. */
typedef ARRAY(struct run_lender {
	uint64_t likeness;
	const struct sample *sample;
}) run_lenders;

/* Offers those of a thread's samples that were taken as it ran. Yields whether there are any. */
bool short_runs_lend(run_lenders *lenders, struct short_run run, const struct sample *list,
		     size_t count);
/* Call it between lending and borrowing. */
void short_runs_sort(run_lenders *lenders);
/* NULL if no like thread has a sample, or if chance does not explain that this one has none. */
const struct sample *short_runs_borrow(const run_lenders *lenders, struct short_run run);
