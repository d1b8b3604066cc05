#include "analyzer/derive/versions.h"

#include "analyzer/store/query.h"
#include "analyzer/store/rows.h"
#include "analyzer/store/schema.h"

/* A row of _definition. */
struct stored {
	char *name;
	group_set owner; /* the derivation's bit; 0 if it is retired */
	int64_t version;
	bool is_filled;
};

typedef ARRAY(struct stored) stored_list;

static void stored_list_cleanup(stored_list *list)
{
	ARRAY_EACH(stored, *list)
		free(stored->name);
	free(list->items);
}

static int read_stored(const struct deriver *deriver, stored_list *out, struct error *err)
{
	AUTO(query) struct query *query = NULL;
	int rc = query_open(
		deriver->store,
		"SELECT name, derivation, version, derivation IN (SELECT name FROM _derived) "
		"FROM _definition",
		&query, err);

	while (rc >= 0 && (rc = query_next(query, err)) > 0)
		*ARRAY_PUSH(*out) = (struct stored){
			.name = mem_string(query_text(query, 0)),
			.owner = deriver_named(deriver, query_text(query, 1)),
			.version = query_integer(query, 2),
			.is_filled = query_integer(query, 3),
		};
	return rc;
}

/* Whether the database lists this version's names for the derivation, and no others. */
static bool is_current(const struct deriver *deriver, unsigned index, const stored_list *list)
{
	const struct derivation *derivation = deriver->derivations[index];
	const char *text = derivation_definitions(derivation);
	struct definition definition;
	size_t defined = 0, owned = 0;

	for (; schema_next(&text, &definition); defined++) {
		bool is_listed = false;

		ARRAY_EACH(stored, *list)
			is_listed |= stored->owner >> index & 1 &&
				     stored->version == derivation->version &&
				     slice_equals(definition.name, stored->name);
		if (!is_listed)
			return false;
	}
	ARRAY_EACH(stored, *list)
		owned += stored->owner >> index & 1;
	return owned == defined;
}

/* Whether one of its tables has rows, under whichever derivation it was stored. */
static bool was_filled(const struct derivation *derivation, const stored_list *list)
{
	const char *text = derivation_definitions(derivation);
	struct definition definition;

	while (schema_next(&text, &definition))
		ARRAY_EACH(stored, *list)
			if (stored->is_filled && slice_equals(definition.name, stored->name))
				return true;
	return false;
}

static group_set with_dependants(const struct deriver *deriver, group_set set)
{
	for (group_set before = 0; set != before;) {
		before = set;
		for (unsigned i = 0; i < deriver->count; i++)
			if (deriver_set_of(deriver, deriver->derivations[i]->needs) & set)
				set |= 1ULL << i;
	}
	return set;
}

int versions_compare(const struct deriver *deriver, struct staleness *out, struct error *err)
{
	AUTO(stored_list) stored_list list = { 0 };
	group_set known = 0, filled = 0;
	bool was_full = true;
	int rc = read_stored(deriver, &list, err);

	if (rc < 0)
		return rc;
	*out = (struct staleness){ 0 };
	ARRAY_EACH(stored, list) {
		known |= stored->owner;
		filled |= stored->is_filled ? stored->owner : 0;
		was_full &= stored->is_filled;
		out->has_retired |= !stored->owner;
	}
	for (unsigned i = 0; i < deriver->count; i++) {
		if (!is_current(deriver, i, &list))
			out->stale |= 1ULL << i;
		if (!(known >> i & 1) && (was_full || !deriver->derivations[i]->is_large ||
					  was_filled(deriver->derivations[i], &list)))
			filled |= 1ULL << i;
	}
	out->stale = with_dependants(deriver, out->stale);
	out->to_refill = out->stale & filled;
	return 0;
}

static int drop(struct store *store, const char *name, struct error *err)
{
	AUTO(query) struct query *query = NULL;
	int rc = schema_drop(store, name, err);

	if (rc == 0)
		rc = query_open(store, "DELETE FROM _definition WHERE name = :name", &query, err);
	if (rc < 0)
		return rc;
	query_bind_text(query, ":name", name);
	return query_next(query, err);
}

static int create(struct store *store, const struct derivation *derivation, struct error *err)
{
	AUTO(rows) struct rows *rows = rows_new(store, "_definition", "name, derivation, version");
	const char *text = derivation_definitions(derivation);
	struct definition definition;
	int rc = store_run(store, text, err);

	if (rc < 0)
		return rc;
	while (schema_next(&text, &definition)) {
		rows_slice(rows, definition.name);
		rows_text(rows, derivation->name);
		rows_integer(rows, derivation->version);
	}
	return rows_finish(rows, err);
}

int versions_renew(const struct deriver *deriver, group_set stale, struct error *err)
{
	AUTO(stored_list) stored_list list = { 0 };
	struct store *store = deriver->store;
	int rc = read_stored(deriver, &list, err);

	/* All are dropped before any is created, as a table may have moved to another derivation.
	 */
	ARRAY_EACH(stored, list)
		if (rc == 0 && !(stored->owner & ~stale))
			rc = drop(store, stored->name, err);
	if (rc == 0)
		rc = store_run(store,
			       "DELETE FROM _derived WHERE name NOT IN (SELECT derivation FROM "
			       "_definition)",
			       err);
	EACH_IN(i, stale)
		if (rc == 0)
			rc = create(store, deriver->derivations[i], err);
	return rc;
}
