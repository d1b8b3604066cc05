/* Fills a store's derived tables (see derivation.h) when a query first reads them. */
#pragma once

#include "analyzer/derive/derivation.h"

/*
 * Gives a store its derived tables. `derivations` is static and ends with NULL. In a database that
 * `is_new` the tables are created.
 *
 * One that another release made is upgraded in one transaction: it gets today's format, and its
 * stale derivations are made and filled again. If it cannot be written, it stays as it is, and
 * temporary tables take their place.
 */
int derive_attach(struct store *store, const struct derivation *const *derivations, bool is_new,
		  struct error *err);

/* Fills the tables of several derivations now, so that they run side by side. */
int derive_now(struct store *store, const struct derivation *const *wanted, struct error *err);
/* Fills the tables of every derivation; those with `is_large` only if `large` is set. It writes the
 * keyframes too. */
int derive_all(struct store *store, bool large, struct error *err);
