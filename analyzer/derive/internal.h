/* What the files of analyzer/derive/ share: the state that derive_attach() adds to a store. */
#pragma once

#include "analyzer/derive/derivation.h"
#include "analyzer/store/lazy_tables.h"
#include "analyzer/store/virtual_table.h"
#include "common/base/array.h"

/* Each derivation's tables are one group of the store's lazy tables: its place in `derivations`. */
struct deriver {
	struct store *store;
	const struct derivation *const *derivations;
	unsigned count;

	ARRAY(struct focus) focuses; /* one for each recording that is in focus */
	bool is_default_focus;
	group_set filled;   /* for the focus */
	group_set shadowed; /* their tables are temporary ones */
	group_set running;
};

static inline struct deriver *deriver_of(const struct store *store)
{
	return store_filler_context(store);
}

/* No timestamp is later. */
#define LATEST_TS (1LL << 62)

/* Sets the window of a focus whose recording has been read. */
int focus_set_window(struct store *store, struct focus *focus, const struct focus_request *request,
		     struct error *err);

/* Forgets every derived row, and keeps none in the database from now on. */
int deriver_start_over(struct deriver *deriver, struct error *err);

extern const struct virtual_table state_change_table;
