/*
 * Tables that stay empty until a statement reads them. They come in numbered groups. The store only
 * notices which groups a statement reads; a filler from a higher layer provides the rows.
 */
#pragma once

#include <stdint.h>

#include "analyzer/store/store.h"

/* A bit for each group. */
typedef uint64_t group_set;

#define MAX_GROUPS 64

struct table_filler {
	/* Called before a statement runs. 1: it changed the database. 0: the rows were there. */
	int (*fill)(void *context, group_set read, struct error *err);
	/* The groups that fill() need not be called for. */
	group_set (*ready)(void *context);
	/* Called by store_free(). */
	void (*free)(void *context);
	void *context;
};

void store_set_filler(struct store *store, struct table_filler filler);
void *store_filler_context(const struct store *store);
/* Makes each table that `definitions` creates a member of the group. */
void store_add_lazy_tables(struct store *store, const char *definitions, unsigned group);
