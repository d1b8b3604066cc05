/* Gives a database this release's derived tables: it creates them, upgrades them or hides them. */
#include "analyzer/derive/derive.h"
#include "analyzer/derive/versions.h"
#include "analyzer/store/schema.h"

static int create_all(struct deriver *deriver, struct error *err)
{
	group_set all = deriver_set_of(deriver, deriver->derivations);
	int rc = store_run(deriver->store, "BEGIN", err);

	if (rc == 0)
		rc = versions_renew(deriver, all, err);
	return rc < 0 ? rc : store_run(deriver->store, "COMMIT", err);
}

/*
 * Hides the stale derivations behind temporary tables. It hides those that someone has altered too,
 * so that a stranger's view is never run in place of ours.
 */
static int hide_unusable(struct deriver *deriver, group_set stale, struct error *err)
{
	const char *definitions[MAX_GROUPS + 1] = { 0 };
	group_set altered;

	for (unsigned i = 0; i < deriver->count; i++)
		definitions[i] = derivation_definitions(deriver->derivations[i]);

	int rc = schema_find_altered(deriver->store, definitions, &altered, err);

	EACH_IN(i, stale | altered)
		if (rc == 0)
			rc = deriver_shadow(deriver, i, err);
	return rc;
}

/* Call it with the write lock held. */
static int upgrade(struct deriver *deriver, struct error *err)
{
	struct staleness staleness;
	int rc = schema_upgrade(deriver->store, err);

	/* Another process may have done the work while we waited for the lock. */
	if (rc == 0)
		rc = versions_compare(deriver, &staleness, err);
	if (rc == 0)
		rc = versions_renew(deriver, staleness.stale, err);
	if (rc == 0)
		rc = hide_unusable(deriver, 0, err);
	if (rc == 0 && staleness.to_refill)
		rc = deriver_refill(deriver, staleness.to_refill, err);
	return rc < 0 ? rc : store_run(deriver->store, "COMMIT", err);
}

static int open_existing(struct deriver *deriver, struct error *err)
{
	struct store *store = deriver->store;
	struct staleness staleness;
	struct error ignored;
	int rc = versions_compare(deriver, &staleness, err);

	if (rc < 0)
		return rc;
	if ((schema_is_old(store) || staleness.stale || staleness.has_retired) &&
	    store_begin_writing(store)) {
		if (upgrade(deriver, &ignored) == 0)
			return 0;
		/* The disk may be full, or a new name may be the user's. The file stays as it was.
		 */
		store_rollback(store);
		store_stop_writing(store);
		deriver->shadowed = 0;
	}
	rc = store_run(store, "BEGIN", err);
	if (rc == 0)
		rc = hide_unusable(deriver, staleness.stale, err);
	return rc < 0 ? rc : store_run(store, "COMMIT", err);
}

int derive_attach(struct store *store, const struct derivation *const *derivations, bool is_new,
		  struct error *err)
{
	struct deriver *deriver = deriver_new(store, derivations);

	store_add_virtual_table(store, &state_change_table);
	for (; *derivations; derivations++)
		for (const struct virtual_table *const *table = (*derivations)->stand_ins;
		     table && *table; table++)
			store_add_virtual_table(store, *table);
	return is_new ? create_all(deriver, err) : open_existing(deriver, err);
}
