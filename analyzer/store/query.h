/*
 * One SQL statement. Opening it fills the lazy tables that it reads (lazy_tables.h).
 *
 *	AUTO(query) struct query *query = NULL;
 *	int rc = query_open(store, embedded_text("schema/queries/x.sql"), &query, err);
 *
 *	if (rc < 0)
 *		return rc;
 *	query_bind_integer(query, ":upid", upid);
 *	while ((rc = query_next(query, err)) > 0)
 *		use(query_integer(query, 0));
 *	return rc;
 *
 * Beyond SQLite's own functions there are percentile(x, 0..100), median(x), stddev(x),
 * duration(ns), arg(args, N), passes(condition, args, result), file_name(path),
 * short_name(function), without_folders(text) and without_instances(path).
 */
#pragma once

#include <stdint.h>

#include "analyzer/store/store.h"
#include "common/base/buffer.h"

struct query;

enum sql_type {
	SQL_NULL,
	SQL_INTEGER,
	SQL_REAL,
	SQL_TEXT,
	SQL_BLOB,
};

int query_open(struct store *store, const char *sql, struct query **out, struct error *err);
/* The same with stand-ins (stand_ins.h), for a statement that runs once and while no other is open.
 */
int query_open_for_one_scan(struct store *store, const char *sql, struct query **out,
			    struct error *err);
/*
 * Likewise opens the first statement of a user's text, and moves *sql past it. Anything that would
 * write is refused. *out is NULL when only blanks and comments are left.
 */
int query_open_untrusted(struct store *store, const char **sql, struct query **out,
			 struct error *err);
/* The same as query_open(), with :recording_id bound. */
int query_open_for(struct store *store, int64_t recording_id, const char *sql, struct query **out,
		   struct error *err);
/* Runs a statement to its end, with :recording_id bound. */
int query_run_for(struct store *store, int64_t recording_id, const char *sql, struct error *err);
/* Sets *out to the first value of the first row, or to 0 if there is no row. */
int query_number(struct store *store, const char *sql, int64_t *out, struct error *err);
/* Appends the first value of each row, with commas between, for a message. Ignores failures. */
void query_list(struct store *store, int64_t recording_id, const char *sql, struct buffer *out);
void query_free(struct query *query);
DEFINE_AUTO(query)

/* Whether the text ends with a whole statement and its semicolon. */
bool query_is_complete(const char *sql);

/* A name that the statement lacks is ignored; a parameter that is never bound is NULL. */
void query_bind_integer(struct query *query, const char *name, int64_t value);
void query_bind_real(struct query *query, const char *name, double value);
/* Copies `value`, which may be NULL. */
void query_bind_text(struct query *query, const char *name, const char *value);

/* 1: there is a row. 0: no more, and it can be bound and run again. Negative: see err. */
int query_next(struct query *query, struct error *err);
/*
 * Calls `take` at each row. It keeps the store locked for many rows at a time, which costs far less
 * where other threads use it too. So `take` must not wait for any.
 */
int query_each(struct query *query, void (*take)(void *state, const struct query *row), void *state,
	       struct error *err);
/* Abandons the rows that are left, so that it can be bound and run again. */
void query_reset(struct query *query);
/* The statement with its parameters written in. The caller frees it. */
char *query_expanded(const struct query *query);

int query_column_count(const struct query *query);
const char *query_column_name(const struct query *query, int column);

/* The current row's values, valid until the next. NULL reads as 0 or as "". */
enum sql_type query_type(const struct query *query, int column);
int64_t query_integer(const struct query *query, int column);
double query_real(const struct query *query, int column);
const char *query_text(const struct query *query, int column);
struct slice query_bytes(const struct query *query, int column);

static inline bool query_is_null(const struct query *query, int column)
{
	return query_type(query, column) == SQL_NULL;
}
