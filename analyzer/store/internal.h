/* What the store's files share. */
#pragma once

#include <pthread.h>
#include <sqlite3.h>

#include "analyzer/store/lazy_tables.h"
#include "common/base/array.h"
#include "common/base/buffer.h"

struct lazy_table {
	char *name;
	unsigned group;
};

struct store {
	sqlite3 *db;
	struct vfs *vfs;
	pthread_mutex_t lock; /* zeroed, which is unlocked */
	char *path;	      /* for messages */
	bool is_writable;
	int64_t version; /* the format that it had when it was opened */

	/* From when SQLite undoes a transaction until store_rollback(), with the first error. */
	bool was_rolled_back;
	int failure;
	struct error error;

	struct table_filler filler;
	ARRAY(struct lazy_table) lazy_tables;

	/* For the statement being prepared. */
	bool is_untrusted, was_refused;
};

/* Describes SQLite's last error. */
int store_error(struct store *store, struct error *err);

/* schema.c */

/* Makes the tables of schema/tables/ in a new database. */
int schema_create(struct store *store, struct error *err);
/*
 * Checks those tables in an existing one, and makes temporary stand-ins for any that it lacks. For
 * an older format N, schema/formats/N.sql then fills them.
 */
int schema_check(struct store *store, struct error *err);

/* lazy_tables.c */

/* Has the filler provide the lazy tables that a statement reads. 1: it has to be prepared again. */
int lazy_tables_fill(struct store *store, sqlite3_stmt *statement, struct error *err);
/* Refuses a statement that goes past a temporary table, to a lazy one that was never filled. */
int lazy_tables_check(struct store *store, sqlite3_stmt *statement, struct error *err);

/* functions.c */

int functions_register(sqlite3 *db);

/* query.c */

int query_authorize(void *context, int action, const char *first, const char *second,
		    const char *database, const char *within);
