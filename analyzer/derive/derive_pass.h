/* Runs several derivations for one focus, on the pool of threads. */
#pragma once

#include "analyzer/derive/derivation.h"

/* Each comes after those that it needs. Of several failures, the first in that order is reported.
 */
int derive_pass(struct store *store, const struct focus *focus,
		const struct derivation *const *derivations, size_t count, struct error *err);
