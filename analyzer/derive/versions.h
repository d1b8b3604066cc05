/*
 * Compares the derived tables that a database holds with those of this release. The table
 * _definition says which derivation made each table and view, and in which version. A name that it
 * does not list is the user's, and is never dropped.
 */
#pragma once

#include "analyzer/derive/internal.h"

struct staleness {
	/* They are new, or have another version or other tables, or need one that is stale. */
	group_set stale;
	/* The stale ones that were filled, and the new ones that the same load would fill today. */
	group_set to_refill;
	bool has_retired; /* the database holds a derivation that this release lacks */
};

int versions_compare(const struct deriver *deriver, struct staleness *out, struct error *err);
/*
 * Drops the tables and views of the stale and the retired derivations, and creates empty ones for
 * the stale. It fails if the user has taken one of their names. Call it in a transaction.
 */
int versions_renew(const struct deriver *deriver, group_set stale, struct error *err);
