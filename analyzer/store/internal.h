/* What the store's files share. */
#pragma once

#include <sqlite3.h>

#include "analyzer/derive/derivation.h"
#include "common/base/array.h"
#include "common/base/buffer.h"

/* A set of derivations has a bit for each, in the order of derivation_at(). */
typedef uint64_t derivation_set;

struct store {
	sqlite3 *db;
	char *path; /* for messages */
	bool is_writable;

	ARRAY(struct focus) focuses; /* one for each recording that is in focus */
	bool is_default_focus;
	derivation_set filled;	 /* for the focus */
	derivation_set shadowed; /* their tables are temporary ones */
	derivation_set running;

	/* For the statement being prepared. */
	derivation_set read;
	bool is_untrusted, was_refused;
	ARRAY(struct derived_table {
		char *name;
		unsigned derivation;
	})
	derived_tables;
};

/* Describes SQLite's last error. */
int store_error(struct store *store, struct error *err);
/* Whether the default focus's results, and keyframes, can be kept in the database. */
bool store_begin_keeping(struct store *store);

/* schema.c */

/* Makes every table and view in a new database. */
int schema_create(struct store *store, struct error *err);
/* Checks an existing one, and makes temporary stand-ins for what it lacks. */
int schema_check(struct store *store, struct error *err);
/* Hides a derivation's tables and views behind temporary ones. */
int schema_shadow(struct store *store, unsigned derivation, struct error *err);
void schema_list_derived_tables(struct store *store);

/* derive.c */

/* NULL past the last. */
const struct derivation *derivation_at(unsigned index);
int derive(struct store *store, derivation_set wanted, struct error *err);

/* focus.c */

void focuses_free(struct store *store);

/* functions.c */

int functions_register(sqlite3 *db);

/* state_change.c */

void state_change_register(struct store *store);

/* query.c */

int query_authorize(void *context, int action, const char *first, const char *second,
		    const char *database, const char *within);
