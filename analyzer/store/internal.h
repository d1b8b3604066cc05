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
	pthread_mutex_t lock; /* zeroed, which is unlocked */
	char *path;	      /* for messages */
	bool is_writable;
	int64_t version; /* the format that it had when it was opened */

	struct table_filler filler;
	ARRAY(struct lazy_table) lazy_tables;

	/* For the statement being prepared. */
	group_set read;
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

/* functions.c */

int functions_register(sqlite3 *db);

/* query.c */

int query_authorize(void *context, int action, const char *first, const char *second,
		    const char *database, const char *within);
