/* What the store's files share. */
#pragma once

#include <sqlite3.h>

#include "analyzer/store/lazy_tables.h"
#include "analyzer/store/virtual_table.h"
#include "common/base/array.h"
#include "common/base/buffer.h"

/* Or a view over such tables. */
struct lazy_table {
	char *name;
	unsigned group;
};

struct store {
	sqlite3 *db;
	struct vfs *vfs;
	char *path; /* for messages */
	bool is_writable;
	int64_t version; /* the format that it had when it was opened */

	/* From when SQLite undoes a transaction until store_rollback(), with the first error. */
	bool was_rolled_back;
	int failure;
	struct error error;

	struct store_progress progress;
	const void *progress_teller;

	struct table_filler filler;
	ARRAY(struct lazy_table) lazy_tables;
	ARRAY(const struct virtual_table *) stand_ins;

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

/* virtual_table.c */

/* The name of a stand-in's module, for its own name. */
#define STAND_IN_MODULE "_computed_%s"
/* What a statement's plan says of each scan of a stand-in, and of one that is narrowed or ordered.
 */
#define STAND_IN_SCAN "computed"
#define NARROWED_SCAN STAND_IN_SCAN "-narrowly"

/* lazy_tables.c */

struct table_read {
	const struct lazy_table *table;
	bool is_temporary;
};

typedef ARRAY(struct table_read) table_read_list;

static inline void statement_cleanup(sqlite3_stmt **statement)
{
	sqlite3_finalize(*statement);
}

/* Prepares the statement's text anew, behind `how`, which is a form of EXPLAIN. */
int statement_explain(struct store *store, const char *how, sqlite3_stmt *statement,
		      sqlite3_stmt **out, struct error *err);
int lazy_tables_list_reads(struct store *store, sqlite3_stmt *statement, table_read_list *out,
			   struct error *err);
/* Has the filler provide the lazy tables that a statement reads. 1: it has to be prepared again. */
int lazy_tables_fill(struct store *store, sqlite3_stmt *statement, struct error *err);
/* False if the text names no lazy table that may be empty, nor one of our views over such a table.
 */
bool lazy_tables_are_named(const struct store *store, const char *sql);
/* Refuses a statement that goes past a temporary table, to a lazy one that was never filled. */
int lazy_tables_check(struct store *store, sqlite3_stmt *statement, struct error *err);

/* functions.c */

int functions_register(sqlite3 *db);

/* query.c */

int query_authorize(void *context, int action, const char *first, const char *second,
		    const char *database, const char *within);
