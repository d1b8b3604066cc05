/* Runs derivations: each once, after those that it needs, and as many as can be in one pass. */
#include "analyzer/derive/derive.h"

#include "analyzer/derive/derive_pass.h"
#include "analyzer/derive/internal.h"
#include "analyzer/store/query.h"
#include "analyzer/store/schema.h"
#include "analyzer/timeline/kept_chunks.h"
#include "analyzer/timeline/keyframes.h"
#include "common/base/embedded.h"

const char *derivation_definitions(const struct derivation *derivation)
{
	AUTO(mem) char *path = mem_printf("schema/derived/%s.sql", derivation->name);

	return embedded_text(path);
}

group_set deriver_set_of(const struct deriver *deriver, const struct derivation *const *list)
{
	group_set set = 0;

	for (; list && *list; list++)
		for (unsigned i = 0; i < deriver->count; i++)
			set |= (group_set)(deriver->derivations[i] == *list) << i;
	return set;
}

group_set deriver_named(const struct deriver *deriver, const char *name)
{
	for (unsigned i = 0; i < deriver->count; i++)
		if (strcmp(name, deriver->derivations[i]->name) == 0)
			return 1ULL << i;
	return 0;
}

int deriver_read_filled(struct deriver *deriver, struct error *err)
{
	AUTO(query) struct query *query = NULL;

	if (!deriver->is_default_focus)
		return 0;

	int rc = query_open(deriver->store, "SELECT name FROM _derived", &query, err);

	while (rc >= 0 && (rc = query_next(query, err)) > 0)
		deriver->filled |=
			deriver_named(deriver, query_text(query, 0)) & ~deriver->shadowed;
	return rc;
}

static group_set with_needs(const struct deriver *deriver, group_set wanted)
{
	for (group_set before = 0; (wanted &= ~deriver->filled) != before;) {
		before = wanted;
		EACH_IN(i, before)
			wanted |= deriver_set_of(deriver, deriver->derivations[i]->needs);
	}
	return wanted & ~deriver->running;
}

/* Lists the set so that each derivation comes after those that it needs. Yields their number. */
static size_t order_by_needs(const struct deriver *deriver, group_set set,
			     const struct derivation **out)
{
	size_t count = 0;

	while (set) {
		unsigned i = 0;

		while (!(set >> i & 1) ||
		       (deriver_set_of(deriver, deriver->derivations[i]->needs) & set))
			i++;
		set &= ~(1ULL << i);
		out[count++] = deriver->derivations[i];
	}
	return count;
}

int deriver_shadow(struct deriver *deriver, unsigned index, struct error *err)
{
	if (deriver->shadowed >> index & 1)
		return 0;
	deriver->shadowed |= 1ULL << index;
	return schema_shadow(deriver->store, derivation_definitions(deriver->derivations[index]),
			     err);
}

static int mark_filled(struct store *store, const char *name, struct error *err)
{
	AUTO(mem) char *sql = mem_printf("INSERT INTO _derived VALUES ('%s')", name);

	return store_run(store, sql, err);
}

static int write_keyframes(void *state UNUSED, struct store *store, const struct focus *focus,
			   struct error *err)
{
	struct window window = focus_window(focus);

	return keyframes_write(store, &window, err);
}

static int fill(struct deriver *deriver, group_set set, bool is_stored, struct error *err)
{
	static const struct derivation keyframes = { .finish = write_keyframes };
	const struct derivation *ordered[MAX_GROUPS + 1];
	size_t count = order_by_needs(deriver, set, ordered);
	int rc = 0;

	if (is_stored && deriver->wants_keyframes)
		ordered[count++] = &keyframes;
	EACH_IN(i, set) {
		if (rc == 0 && !is_stored)
			rc = deriver_shadow(deriver, i, err);
		if (rc == 0 && !(deriver->shadowed >> i & 1))
			rc = mark_filled(deriver->store, deriver->derivations[i]->name, err);
	}
	deriver->running |= set;
	store_hold_progress(deriver->store, true);
	for (size_t i = 0; i < deriver->focuses.count && set && rc == 0; i++)
		rc = derive_pass(deriver->store, &deriver->focuses.items[i], ordered, count, err);
	store_hold_progress(deriver->store, false);
	deriver->running &= ~set;
	return rc;
}

/* Does it all in one transaction, which is undone on a failure. */
static int derive_in_transaction(struct deriver *deriver, group_set wanted, bool is_stored,
				 struct error *err)
{
	struct store *store = deriver->store;
	group_set shadowed = deriver->shadowed;
	/* Another process may have done the work while we waited for the lock. */
	int rc = is_stored ? deriver_read_filled(deriver, err) : store_run(store, "BEGIN", err);

	wanted = with_needs(deriver, wanted);
	if (rc == 0)
		rc = fill(deriver, wanted, is_stored, err);
	if (rc == 0)
		rc = store_run(store, "COMMIT", err);
	if (rc == 0) {
		deriver->filled |= wanted;
	} else {
		store_rollback(store);
		deriver->shadowed = shadowed;
	}
	return rc;
}

static int derive(struct deriver *deriver, group_set wanted, struct error *err)
{
	struct store *store = deriver->store;
	int rc = deriver->focuses.count
			 ? 0
			 : focus_set(store, &(struct focus_request){ 0 }, false, err);

	if (rc == 0)
		rc = deriver_read_filled(deriver, err);
	if (rc < 0 || !with_needs(deriver, wanted))
		return rc;
	if (deriver->running)
		return error_set(err, -EDEADLK, "a derivation reads a table that it does not need");
	if (deriver->is_default_focus && store_begin_writing(store)) {
		rc = derive_in_transaction(deriver, wanted, true, err);
		/* Its disk may be full, its folder may refuse a journal, or it was replaced. */
		if (rc != -EROFS && rc != -ENOSPC)
			return rc;
		store_stop_writing(store);
	}
	return derive_in_transaction(deriver, wanted, false, err);
}

int derive_now(struct store *store, const struct derivation *const *wanted, struct error *err)
{
	return derive(deriver_of(store), deriver_set_of(deriver_of(store), wanted), err);
}

int derive_all(struct store *store, bool large, struct error *err)
{
	struct deriver *deriver = deriver_of(store);
	group_set wanted = 0;

	for (unsigned i = 0; i < deriver->count; i++)
		wanted |= (group_set)(large || !deriver->derivations[i]->is_large) << i;
	deriver->wants_keyframes = true;
	return derive(deriver, wanted, err);
}

int deriver_start_over(struct deriver *deriver, struct error *err)
{
	struct definition definition;
	int rc = 0;

	deriver->is_default_focus = false;
	deriver->filled = 0;
	EACH_IN(i, deriver->shadowed) {
		const char *text = derivation_definitions(deriver->derivations[i]);

		while (rc == 0 && schema_next(&text, &definition)) {
			AUTO(mem)
			char *clear = mem_printf("DELETE FROM temp.%.*s", (int)definition.name.size,
						 definition.name.data);

			if (slice_equals(definition.kind, "TABLE"))
				rc = store_run(deriver->store, clear, err);
		}
	}
	return rc;
}

static int fill_for_query(void *context, group_set read, struct error *err)
{
	struct deriver *deriver = context;
	group_set wanted = read & ~deriver->filled & ~deriver->running;
	int rc = wanted ? derive(deriver, wanted, err) : 0;

	return rc < 0 ? rc : wanted != 0;
}

static group_set ready_groups(void *context)
{
	const struct deriver *deriver = context;

	return deriver->filled | deriver->running;
}

static void clear_focuses(struct deriver *deriver)
{
	ARRAY_EACH(focus, deriver->focuses) {
		free(focus->threads);
		kept_chunks_free(focus->kept);
	}
	deriver->focuses.count = 0;
}

int deriver_refill(struct deriver *deriver, group_set wanted, struct error *err)
{
	int rc = focus_set(deriver->store, &(struct focus_request){ 0 }, false, err);

	if (rc == 0)
		rc = fill(deriver, with_needs(deriver, wanted), true, err);
	clear_focuses(deriver);
	return rc < 0 ? rc : deriver_start_over(deriver, err);
}

static void deriver_free(void *context)
{
	struct deriver *deriver = context;

	clear_focuses(deriver);
	free(deriver->focuses.items);
	free(deriver);
}

struct deriver *deriver_new(struct store *store, const struct derivation *const *derivations)
{
	struct deriver *deriver = mem_new(1, sizeof(*deriver));

	*deriver = (struct deriver){ .store = store, .derivations = derivations };
	store_set_filler(store, (struct table_filler){ fill_for_query, ready_groups, deriver_free,
						       deriver });
	for (; derivations[deriver->count]; deriver->count++)
		store_add_lazy_tables(store, derivation_definitions(derivations[deriver->count]),
				      deriver->count);
	return deriver;
}
