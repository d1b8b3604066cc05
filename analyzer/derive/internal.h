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
	bool wants_keyframes; /* beside the derivations that are stored */
	group_set filled;     /* for the focus */
	group_set shadowed;   /* their tables are temporary ones */
	group_set running;
};

/* Declares `i`, the place of each derivation of the set in turn. */
#define EACH_IN(i, set) /* NOLINTNEXTLINE(bugprone-macro-parentheses) */ \
	for (unsigned i = 0; (i) < MAX_GROUPS; (i)++)                    \
		if ((set) >> (i)&1)

/* The store owns it. */
struct deriver *deriver_new(struct store *store, const struct derivation *const *derivations);

static inline struct deriver *deriver_of(const struct store *store)
{
	return store_filler_context(store);
}

/* No timestamp is later. */
#define LATEST_TS (1LL << 62)

/* Sets the window of a focus whose recording has been read. */
int focus_set_window(struct store *store, struct focus *focus, const struct focus_request *request,
		     struct error *err);

/* The text of schema/derived/NAME.sql. */
const char *derivation_definitions(const struct derivation *derivation);
/* `list` ends with NULL, or is NULL. */
group_set deriver_set_of(const struct deriver *deriver, const struct derivation *const *list);
/* The set of the one derivation with that name; 0 if there is none. */
group_set deriver_named(const struct deriver *deriver, const char *name);

/* Notes which derivations the database holds the rows of. Those are for the default focus only. */
int deriver_read_filled(struct deriver *deriver, struct error *err);
/* Hides a derivation's tables and views behind empty temporary ones, unless that has been done. */
int deriver_shadow(struct deriver *deriver, unsigned index, struct error *err);
/* Fills the database's own tables, in the caller's transaction. No focus is set before or after. */
int deriver_refill(struct deriver *deriver, group_set wanted, struct error *err);
/* Empties the temporary tables. Until a default focus is set, the database's rows are not used. */
int deriver_start_over(struct deriver *deriver, struct error *err);

extern const struct virtual_table state_change_table;
