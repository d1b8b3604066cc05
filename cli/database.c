#include "cli/database.h"

#include "analyzer/analysis/tables.h"
#include "analyzer/derive/derive.h"

static const struct derivation *const derivations[] = {
	&activity_derivation, &calls_derivation,    &concurrency_derivation,
	&cpus_derivation,     &culprits_derivation, &detail_derivation,
	&findings_derivation, &focus_derivation,    &latency_derivation,
	&path_derivation,     &summary_derivation,  &waits_derivation,
	&whatif_derivation,   &worst_derivation,    NULL,
};

static int attach(const char *path, bool is_new, struct store **out, struct error *err)
{
	AUTO(store) struct store *store = NULL;
	int rc = is_new ? store_create(path, &store, err) : store_open(path, &store, err);

	if (rc == 0)
		rc = derive_attach(store, derivations, is_new, err);
	if (rc == 0)
		*out = MOVE(store);
	return rc;
}

int database_open(const char *path, struct store **out, struct error *err)
{
	return attach(path, false, out, err);
}

int database_create(const char *path, struct store **out, struct error *err)
{
	return attach(path, true, out, err);
}

int database_attach(struct store *store, struct error *err)
{
	return derive_attach(store, derivations, false, err);
}
