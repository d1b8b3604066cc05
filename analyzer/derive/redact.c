#include "analyzer/derive/redact.h"

#include "analyzer/derive/derive.h"
#include "analyzer/derive/internal.h"
#include "analyzer/derive/tables/tables.h"
#include "common/base/embedded.h"

int redact(struct store *store, bool hides_outsiders, bool hides_arguments, struct error *err)
{
	int rc = derive_now(store, DERIVATIONS(&focus_derivation), err);

	if (rc < 0)
		return rc;

	AUTO(mem)
	char *choice = mem_printf(
		"CREATE TEMP TABLE _redaction AS SELECT %d AS hides_arguments;"
		"CREATE TEMP TABLE _outsider AS SELECT upid FROM process WHERE %d AND %s",
		hides_arguments, hides_outsiders,
		focus_of(store)->has_selection ? "upid NOT IN focus_process" : "NOT in_scope");

	/* This reads focus_process, so it comes before the derived rows are forgotten. */
	rc = store_run(store, choice, err);
	/* Rows derived so far hold the real names, and redacted rows must not be kept. */
	if (rc == 0)
		rc = deriver_start_over(deriver_of(store), err);
	if (rc == 0)
		rc = store_run(store, embedded_text("schema/queries/redact.sql"), err);
	/* No query would ask for these, as they have only views. The database's own read the real
	 * names. */
	return rc < 0 ? rc : derive_now(store, DERIVATIONS(&stacks_derivation), err);
}
