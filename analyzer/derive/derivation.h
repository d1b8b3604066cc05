/*
 * A derivation fills the tables of schema/derived/NAME.sql for one focus. cli/database.c lists them
 * all, and hands the list to each store that it opens.
 *
 * It runs when a query first reads one of its tables. Those that are needed at once run side by
 * side. For the default focus the rows are kept in the database, for each recording in turn; for
 * any other they go to temporary tables of the same names, which hide those. So a view in that file
 * may read only the file's own tables and those of schema/tables/.
 */
#pragma once

#include "analyzer/derive/focus.h"
#include "analyzer/store/virtual_table.h"
#include "analyzer/timeline/walk.h"
#include "common/base/mem.h"

struct derivation {
	const char *name;
	/*
	 * Raise it when the same recording would give other rows, or the schema file changes. What
	 * a database holds of another version is made anew, and so is all that needs it.
	 */
	unsigned version;
	/* Other derivations whose tables finish() reads, from DERIVATIONS(); or NULL. */
	const struct derivation *const *needs;
	/* Virtual tables that can stand in for its views, ended by NULL; or NULL. */
	const struct virtual_table *const *stand_ins;
	bool is_large; /* `percept load` leaves it out, without --full */
	/*
	 * Work that several derivations begin with, or NULL. It has no name and no tables, and runs
	 * once for all those of a pass. They have only a finish(), which gets the basis's state.
	 */
	const struct derivation *basis;
	/* If this yields 0, the tables stay empty, and not even the basis runs. It may be NULL. */
	int (*has_rows)(struct store *store, const struct focus *focus, struct error *err);
	/* Roughly the nanoseconds that it takes for each step, by which the work is shared out.
	 */
	unsigned step_cost;

	/* The size of the zeroed state that the functions share. Any of them may be NULL. */
	size_t size;
	/* May read the tables of schema/tables/, and no derived one. `focus` outlives the state. */
	int (*begin)(void *state, struct store *store, const struct focus *focus,
		     struct error *err);
	/* May add rows, but runs no query. */
	void (*steps)(void *state, const struct step *steps, size_t count);
	/* May query and walk again. A query must filter by recording_id. */
	int (*finish)(void *state, struct store *store, const struct focus *focus,
		      struct error *err);
	/* Releases what the state holds, however far the others got. */
	void (*cleanup)(void *state);
};

/* A list of derivations, ended by NULL. */
#define DERIVATIONS(...) ((const struct derivation *const[]){ __VA_ARGS__, NULL })
