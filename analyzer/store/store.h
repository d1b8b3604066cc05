/*
 * A connection to one percept database. This folder wraps SQLite and knows nothing of scheduling:
 * analyzer/load/ writes the tables of schema/tables/, and analyzer/derive/ fills the rest on
 * demand.
 *
 * Several threads may query it and add rows at once, each through queries and row writers of its
 * own.
 */
#pragma once

#include "common/base/cleanup.h"
#include "common/base/error.h"
#include "common/base/outfile.h"
#include "common/base/slice.h"

/* PRAGMA user_version: the layout of schema/tables/ and of the timeline. */
#define STORE_VERSION 5

struct store;

/* Whether a file that starts with these bytes is an SQLite database. */
bool store_detect(struct slice head);

/* Whether the file is marked as one of percept's databases, even if it is damaged. */
bool store_is_ours(const char *path);

/* Opens a database, whose contents are not trusted. It need not be writable. */
int store_open(const char *path, struct store **out, struct error *err);
/* Makes a database in an output that was just opened, or a temporary one if `file` is NULL. */
int store_create(const struct outfile *file, struct store **out, struct error *err);
/*
 * Puts that database in place. The store that made it takes no locks, and so must not be used after
 * a success. A connection to a database that is replaced goes on reading the old one.
 */
int store_commit(struct outfile *file, struct error *err);
void store_free(struct store *store);
DEFINE_AUTO(store)

/* Runs statements that have no parameters and no result. */
int store_run(struct store *store, const char *sql, struct error *err);

/* The file's name, for messages. */
const char *store_path(const struct store *store);
/* Whether the database outlives this connection. */
bool store_is_persistent(const struct store *store);

/* Begins a transaction that holds the write lock. False if the database cannot be written. */
bool store_begin_writing(struct store *store);
/* Ends a transaction that has failed. Until then, no write is committed. */
void store_rollback(struct store *store);
/* Makes store_begin_writing() fail from now on, after a write was refused. */
void store_stop_writing(struct store *store);

/* A cache's key identifies the file that it was loaded from; other databases have "". Free it. */
char *store_cache_key(struct store *store);
int store_set_cache_key(struct store *store, const char *key, struct error *err);

/* Makes the query in progress fail. Safe in a signal handler. */
void store_interrupt(struct store *store);

/*
 * SQLite locks the connection for each call. This holds that lock to the end of the scope, so that
 * no other thread comes between some calls.
 */
#define STORE_LOCKED(which) \
	__attribute__((cleanup(store_unlock), unused)) struct store *locked_ = store_lock(which)
struct store *store_lock(struct store *store);
void store_unlock(struct store **store);

/* Hears of a long pass over the store. The share goes from 0 to 1, and is negative at its end. */
struct store_progress {
	void (*tell)(void *context, double share);
	/* Hears when work of several passes begins and ends. */
	void (*hold)(void *context, bool is_held);
	void *context; /* the store frees it */
};

void store_set_progress(struct store *store, struct store_progress progress);
void store_hold_progress(struct store *store, bool is_held);
/* Of passes that run at once, only the oldest is heard. `teller` is any address of the pass's own.
 */
void store_tell_progress(struct store *store, const void *teller, double share);
