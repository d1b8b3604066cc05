#include "analyzer/store/internal.h"
#include "common/base/embedded.h"

int store_disguise(struct store *store, bool hides_outsiders, bool hides_arguments,
		   struct error *err)
{
	int rc = store_derive(store, "focus", err);

	if (rc < 0)
		return rc;

	AUTO(mem)
	char *choice = mem_printf(
		"CREATE TEMP TABLE _disguise AS SELECT %d AS hides_arguments;"
		"CREATE TEMP TABLE _outsider AS SELECT upid FROM process WHERE %d AND %s",
		hides_arguments, hides_outsiders,
		store_focus(store)->has_selection ? "upid NOT IN focus_process" : "NOT in_scope");

	/* What the database has kept has the real names in it, and what is derived now must not be
	 * kept. */
	store->is_default_focus = false;
	store->filled = 0;
	rc = store_run(store, choice, err);
	ARRAY_EACH(table, store->derived_tables) {
		AUTO(mem) char *clear = mem_printf("DELETE FROM temp.%s", table->name);

		/* This fails for a view, which has nothing to clear. */
		if (store->shadowed >> table->derivation & 1)
			store_run(store, clear, &(struct error){ 0 });
	}
	return rc < 0 ? rc : store_run(store, embedded_text("schema/queries/redact.sql"), err);
}
