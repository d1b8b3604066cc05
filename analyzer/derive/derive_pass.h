/* Gives one walk's steps to several derivations, and shares them between two threads. */
#pragma once

#include "analyzer/derive/derivation.h"

struct walker {
	const struct derivation *derivation;
	void *state;
};

/* Reorders `walkers`. */
int walkers_run(struct store *store, const struct focus *focus, struct walker *walkers,
		size_t count, struct error *err);
