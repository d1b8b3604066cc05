/* Runs derivations: each once, after those that it needs, and as many as can be in one walk. */
#include "analyzer/derive/derive_pass.h"
#include "analyzer/store/internal.h"
#include "analyzer/store/query.h"

#define ENTRY(name) extern const struct derivation name;
#include "registry/derivation.inc"
#undef ENTRY

static const struct derivation *const derivations[] = {
#define ENTRY(name) &(name),
#include "registry/derivation.inc" /* NOLINT(readability-duplicate-include) */
#undef ENTRY
};

#define COUNT LENGTH_OF(derivations)
#define EACH_IN(i, set) /* NOLINTNEXTLINE(bugprone-macro-parentheses) */ \
	for (unsigned i = 0; (i) < COUNT; (i)++)                         \
		if ((set) >> (i)&1)

const struct derivation *derivation_at(unsigned index)
{
	return index < COUNT ? derivations[index] : NULL;
}

static derivation_set set_of(const char *names)
{
	derivation_set set = 0;

	for (const char *at = names; at && *at; at += *at == ' ') {
		struct slice name = { at, strcspn(at, " ") };

		for (unsigned i = 0; i < COUNT; i++)
			set |= (derivation_set)slice_equals(name, derivations[i]->name) << i;
		at += name.size;
	}
	return set;
}

/* What the database holds is of use for the default focus alone. */
static int find_kept(struct store *store, struct error *err)
{
	AUTO(query) struct query *query = NULL;

	if (!store->is_default_focus)
		return 0;

	int rc = query_open(store, "SELECT name FROM _derived", &query, err);

	while (rc >= 0 && (rc = query_next(query, err)) > 0)
		store->filled |= set_of(query_text(query, 0)) & ~store->shadowed;
	return rc;
}

static derivation_set with_needs(const struct store *store, derivation_set wanted)
{
	for (derivation_set before = 0; (wanted &= ~store->filled) != before;) {
		before = wanted;
		EACH_IN(i, before)
			wanted |= set_of(derivations[i]->needs);
	}
	return wanted & ~store->running;
}

struct pass {
	derivation_set set;
	void *states[COUNT];
};

static void pass_cleanup(struct pass *pass)
{
	for (unsigned i = 0; i < COUNT; i++) {
		if (pass->states[i] && derivations[i]->cleanup)
			derivations[i]->cleanup(pass->states[i]);
		free(pass->states[i]);
	}
}

static int walk_once(struct store *store, const struct focus *focus, struct pass *pass,
		     struct error *err)
{
	struct walker walkers[COUNT];
	size_t count = 0;

	EACH_IN(i, pass->set)
		if (derivations[i]->steps)
			walkers[count++] = (struct walker){ derivations[i], pass->states[i] };
	return count ? walkers_run(store, focus, walkers, count, err) : 0;
}

static int run_pass(struct store *store, const struct focus *focus, derivation_set set,
		    struct error *err)
{
	AUTO(pass) struct pass pass = { .set = set };
	int rc = 0;

	EACH_IN(i, set) {
		pass.states[i] = mem_new_apart(1, derivations[i]->size);
		if (rc == 0 && derivations[i]->begin)
			rc = derivations[i]->begin(pass.states[i], store, focus, err);
	}
	if (rc == 0)
		rc = walk_once(store, focus, &pass, err);
	for (derivation_set left = set; rc == 0 && left;) {
		unsigned i = 0;

		while (!(left >> i & 1) || (set_of(derivations[i]->needs) & left))
			i++;
		left &= ~(1ULL << i);
		rc = derivations[i]->finish(pass.states[i], store, focus, err);
		if (derivations[i]->cleanup)
			derivations[i]->cleanup(pass.states[i]);
		free(MOVE(pass.states[i]));
	}
	return rc;
}

static int note_kept(struct store *store, const char *name, struct error *err)
{
	AUTO(mem) char *sql = mem_printf("INSERT INTO _derived VALUES ('%s')", name);

	return store_run(store, sql, err);
}

static int fill(struct store *store, derivation_set set, bool keeps, struct error *err)
{
	int rc = 0;

	EACH_IN(i, set) {
		if (rc == 0 && !keeps)
			rc = schema_shadow(store, i, err);
		if (rc == 0 && !(store->shadowed >> i & 1))
			rc = note_kept(store, derivations[i]->name, err);
	}
	store->running |= set;
	for (size_t i = 0; i < store->focuses.count && set && rc == 0; i++)
		rc = run_pass(store, &store->focuses.items[i], set, err);
	store->running &= ~set;
	return rc;
}

/* Does it all in one transaction, which is undone on a failure. */
static int derive_to(struct store *store, derivation_set wanted, bool keeps, struct error *err)
{
	derivation_set shadowed = store->shadowed;
	struct error ignored;
	/* Another process may have done the work while we waited for the lock. */
	int rc = keeps ? find_kept(store, err) : store_run(store, "BEGIN", err);

	wanted = with_needs(store, wanted);
	if (rc == 0)
		rc = fill(store, wanted, keeps, err);
	if (rc == 0)
		rc = store_run(store, "COMMIT", err);
	if (rc == 0) {
		store->filled |= wanted;
	} else {
		store_run(store, "ROLLBACK", &ignored);
		store->shadowed = shadowed;
	}
	return rc;
}

int derive(struct store *store, derivation_set wanted, struct error *err)
{
	int rc = store->focuses.count
			 ? 0
			 : store_set_focus(store, &(struct focus_request){ 0 }, false, err);

	if (rc == 0)
		rc = find_kept(store, err);
	if (rc < 0 || !with_needs(store, wanted))
		return rc;
	if (store->running)
		return error_set(err, -EDEADLK, "a derivation reads a table that it does not need");
	if (store->is_default_focus && store_begin_keeping(store)) {
		rc = derive_to(store, wanted, true, err);
		/* A folder may refuse the journal, though the database itself can be written. */
		if (rc != -EROFS)
			return rc;
		store->is_writable = false;
	}
	return derive_to(store, wanted, false, err);
}

int store_derive(struct store *store, const char *names, struct error *err)
{
	return derive(store, set_of(names), err);
}

int store_derive_all(struct store *store, bool large, struct error *err)
{
	derivation_set wanted = 0;

	for (unsigned i = 0; i < COUNT; i++)
		wanted |= (derivation_set)(large || !derivations[i]->is_large) << i;
	return derive(store, wanted, err);
}
