/* Runs several derivations for one focus. They share one walk, and two threads. */
#pragma once

#include "analyzer/derive/derivation.h"

/* Their finish() functions are called in the order given. */
int derive_pass(struct store *store, const struct focus *focus,
		const struct derivation *const *derivations, size_t count, struct error *err);
