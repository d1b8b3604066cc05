/*
 * A derivation fills the tables of schema/derived/NAME.sql for one focus. It is a file that defines
 * `const struct derivation NAME_derivation = {`; the build finds it.
 *
 * It runs when a query first reads one of its tables. Those that are needed at once share one walk.
 * For the default focus the rows are kept in the database, for each recording in turn; for any
 * other they go to temporary tables of the same names, which hide those. So a view in that file may
 * read only the file's own tables and those of schema/tables/.
 */
#pragma once

#include "analyzer/timeline/walk.h"
#include "common/base/mem.h"

struct derivation {
	const char *name;
	/* Other derivations whose tables finish() reads, with spaces between. */
	const char *needs;
	bool is_large; /* `percept load` leaves it out, without --full */
	/*
	 * Set if steps() touches its state alone, so that it may run on another thread: roughly its
	 * nanoseconds for a step, by which the work is shared out.
	 */
	unsigned counting_cost;

	/* The size of the zeroed state that the functions share. All but finish() may be NULL. */
	size_t size;
	/* May read the tables of schema/tables/, and no derived one. `focus` outlives the state. */
	int (*begin)(void *state, struct store *store, const struct focus *focus,
		     struct error *err);
	/* May add rows, but runs no query. */
	void (*steps)(void *state, const struct step *steps, size_t count);
	/* May query, and walk again. Its queries see other recordings' rows too, and must filter.
	 */
	int (*finish)(void *state, struct store *store, const struct focus *focus,
		      struct error *err);
	/* Releases what the state holds, however far the others got. */
	void (*cleanup)(void *state);
};
