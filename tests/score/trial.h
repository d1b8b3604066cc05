/* One case of the corpus: a program of some kind, and the truth about it. */
#pragma once

#include "tests/score/kinds.h"
#include "tests/support/simulator.h"

struct trial {
	const struct kind *kind;
	int seed, cpus;
	uint64_t program_seed;
	bool is_service;
	int64_t wall_ns;
	simulated_list accounts;
	struct cause causes[MAX_CAUSES]; /* those planted, the greatest gain first */
	uint32_t cures[MAX_CAUSES];	 /* of each, for trial_script() */
	int cause_count;
};

/*
 * Draws programs from the seed until one is a clear case of its kind: each planted cause gains well
 * over percept's threshold, and all other cures well under it. Exits if the kind yields none.
 */
void trial_init(struct trial *trial, const struct kind *kind, int seed);
void trial_cleanup(struct trial *trial);
/* The program's script, with no cure for 0. The caller frees it. */
char *trial_script(const struct trial *trial, uint32_t cures);
/* NULL if the program has no such thread. */
const struct simulated_task *trial_task(const struct trial *trial, int32_t tid);
bool trial_is_culprit(const struct trial *trial, const struct cause *cause, int32_t tid);
