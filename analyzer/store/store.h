/*
 * A percept database. A load writes the tables in schema/tables/ and the timeline of changes. The
 * tables in schema/derived/ are filled from the timeline when a query first reads them, and for the
 * store's focus: see derivation.h and focus.h.
 */
#pragma once

#include "common/base/cleanup.h"
#include "common/base/error.h"
#include "common/base/slice.h"

/* PRAGMA user_version: the layout of schema/tables/ and of the timeline. */
#define STORE_VERSION 1

struct store;

/* Whether a file that starts with these bytes is an SQLite database. */
bool store_detect(struct slice head);

/* Whether the file is marked as one of percept's databases, whole or not. */
bool store_is_ours(const char *path);

/* Opens a database, which may be a stranger's. One that cannot be written still answers all. */
int store_open(const char *path, struct store **out, struct error *err);
/* Makes a database in the empty file at `path`, or with no name, for a `path` of NULL. */
int store_create(const char *path, struct store **out, struct error *err);
void store_free(struct store *store);
DEFINE_AUTO(store)

/* Runs statements that have no parameters and no result. */
int store_run(struct store *store, const char *sql, struct error *err);

/* Fills the derived tables now: those that `percept load` gives, or with `large`, all of them. */
int store_derive_all(struct store *store, bool large, struct error *err);
/* Fills those of the derivations named, with spaces between, in one pass over the timeline. */
int store_derive(struct store *store, const char *names, struct error *err);

/*
 * From here on, queries see no names or arguments of those kinds, even within findings. Call it
 * once, after setting the focus. The database is not changed.
 */
int store_disguise(struct store *store, bool hides_outsiders, bool hides_arguments,
		   struct error *err);

/* What a cache was made from. The key is "" for a database that is no cache; free it. */
char *store_cache_key(struct store *store);
int store_set_cache_key(struct store *store, const char *key, struct error *err);

/* Makes the query in progress fail. Safe in a signal handler. */
void store_interrupt(struct store *store);
