#include "analyzer/store/query.h"

#include <strings.h>

#include "analyzer/store/stand_ins.h"

#define LOCKED_ROWS 512

struct query {
	struct store *store;
	sqlite3_stmt *statement;
	stand_in_set stand_ins;
};

enum opening {
	OPEN_PLAIN,
	OPEN_FOR_ONE_SCAN,
	OPEN_UNTRUSTED,
};

static bool is_describing_pragma(const char *name)
{
	static const char *const names[] = { "table_info", "table_xinfo", "table_list",
					     "index_list", "index_info",  "function_list" };

	for (size_t i = 0; i < LENGTH_OF(names); i++)
		if (strcasecmp(name, names[i]) == 0)
			return true;
	return false;
}

/* Keeps a user's statement to reading. */
int query_authorize(void *context, int action, const char *first, const char *second,
		    const char *database UNUSED, const char *within UNUSED)
{
	struct store *store = context;

	if (!store->is_untrusted || action == SQLITE_READ || action == SQLITE_SELECT ||
	    action == SQLITE_FUNCTION || action == SQLITE_RECURSIVE)
		return SQLITE_OK;
	/* The first use of a table-valued function declares it. */
	if (action == SQLITE_UPDATE && strcmp(first, "sqlite_master") == 0)
		return SQLITE_OK;
	if (action == SQLITE_PRAGMA &&
	    (is_describing_pragma(first) || (!second && strcasecmp(first, "user_version") == 0)))
		return SQLITE_OK;
	store->was_refused = true;
	return SQLITE_DENY;
}

static int refuse_write(struct error *err)
{
	error_describe(err, false, "queries are read-only, and this one would change the database");
	return error_remedy(err, -EPERM,
			    "To change a copy: percept load FILE -o DB, and open DB in sqlite3.");
}

static int prepare_once(struct query *query, const char *sql, const char **tail, bool is_untrusted,
			struct error *err)
{
	struct store *store = query->store;
	STORE_LOCKED(store);

	sqlite3_finalize(MOVE(query->statement));
	store->is_untrusted = is_untrusted;
	store->was_refused = false;

	int failed = sqlite3_prepare_v2(store->db, sql, -1, &query->statement, tail);

	store->is_untrusted = false;
	if (store->was_refused ||
	    (is_untrusted && query->statement && !sqlite3_stmt_readonly(query->statement)))
		return refuse_write(err);
	return failed ? store_error(store, err) : 0;
}

static int prepare(struct store *store, const char **sql, enum opening how, struct query **out,
		   struct error *err)
{
	AUTO(query) struct query *query = mem_new(1, sizeof(*query));
	const char *tail = NULL;
	bool is_untrusted = how == OPEN_UNTRUSTED;

	query->store = store;

	int rc = prepare_once(query, *sql, &tail, is_untrusted, err);

	if (rc == 0 && how != OPEN_PLAIN)
		rc = stand_ins_create(store, query->statement, &query->stand_ins, err);
	/* Our own statements spell names plainly, which spares most of them a second compilation.
	 */
	if (rc == 0 && (is_untrusted || lazy_tables_are_named(store, *sql)))
		rc = lazy_tables_fill(store, query->statement, err);
	if (rc > 0 || (rc == 0 && how != OPEN_PLAIN))
		rc = prepare_once(query, *sql, &tail, is_untrusted, err);
	if (rc == 0 && is_untrusted)
		rc = lazy_tables_check(store, query->statement, err);
	if (rc < 0)
		return rc;
	*sql = tail;
	*out = MOVE(query);
	return 0;
}

int query_open(struct store *store, const char *sql, struct query **out, struct error *err)
{
	return prepare(store, &sql, OPEN_PLAIN, out, err);
}

int query_open_for_one_scan(struct store *store, const char *sql, struct query **out,
			    struct error *err)
{
	return prepare(store, &sql, OPEN_FOR_ONE_SCAN, out, err);
}

int query_open_untrusted(struct store *store, const char **sql, struct query **out,
			 struct error *err)
{
	*out = NULL;
	while (**sql) {
		int rc = prepare(store, sql, OPEN_UNTRUSTED, out, err);

		if (rc < 0 || (*out)->statement)
			return rc;
		query_free(MOVE(*out));
	}
	return 0;
}

int query_open_for(struct store *store, int64_t recording_id, const char *sql, struct query **out,
		   struct error *err)
{
	int rc = query_open(store, sql, out, err);

	if (rc == 0)
		query_bind_integer(*out, ":recording_id", recording_id);
	return rc;
}

int query_run_for(struct store *store, int64_t recording_id, const char *sql, struct error *err)
{
	AUTO(query) struct query *query = NULL;
	int rc = query_open_for(store, recording_id, sql, &query, err);

	return rc < 0 ? rc : MIN(query_next(query, err), 0);
}

int query_number(struct store *store, const char *sql, int64_t *out, struct error *err)
{
	AUTO(query) struct query *query = NULL;
	int rc = query_open(store, sql, &query, err);

	if (rc == 0)
		rc = query_next(query, err);
	*out = rc > 0 ? query_integer(query, 0) : 0;
	return MIN(rc, 0);
}

void query_list(struct store *store, int64_t recording_id, const char *sql, struct buffer *out)
{
	AUTO(query) struct query *query = NULL;
	struct error ignored;

	if (query_open_for(store, recording_id, sql, &query, &ignored) < 0)
		return;
	while (query_next(query, &ignored) > 0)
		buffer_printf(out, "%s%.60s", out->size ? ", " : "", query_text(query, 0));
}

void query_free(struct query *query)
{
	if (!query)
		return;
	sqlite3_finalize(query->statement);
	stand_ins_drop(query->store, query->stand_ins);
	free(query);
}

bool query_is_complete(const char *sql)
{
	return sqlite3_complete(sql);
}

static int index_of(const struct query *query, const char *name)
{
	return sqlite3_bind_parameter_index(query->statement, name);
}

void query_bind_integer(struct query *query, const char *name, int64_t value)
{
	if (index_of(query, name))
		sqlite3_bind_int64(query->statement, index_of(query, name), value);
}

void query_bind_real(struct query *query, const char *name, double value)
{
	if (index_of(query, name))
		sqlite3_bind_double(query->statement, index_of(query, name), value);
}

void query_bind_text(struct query *query, const char *name, const char *value)
{
	if (index_of(query, name))
		/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
		sqlite3_bind_text(query->statement, index_of(query, name), value, -1,
				  SQLITE_TRANSIENT);
}

int query_next(struct query *query, struct error *err)
{
	STORE_LOCKED(query->store);
	int result = sqlite3_step(query->statement);

	if (result == SQLITE_ROW)
		return 1;

	int rc = result == SQLITE_DONE ? 0 : store_error(query->store, err);

	query_reset(query);
	return rc;
}

int query_each(struct query *query, void (*take)(void *state, const struct query *row), void *state,
	       struct error *err)
{
	int rc = 1;

	while (rc > 0) {
		STORE_LOCKED(query->store);

		for (int rows = 0; rows < LOCKED_ROWS && (rc = query_next(query, err)) > 0; rows++)
			take(state, query);
	}
	return rc;
}

void query_reset(struct query *query)
{
	sqlite3_reset(query->statement);
}

char *query_expanded(const struct query *query)
{
	char *expanded = sqlite3_expanded_sql(query->statement);
	char *copy = mem_string(expanded ? expanded : sqlite3_sql(query->statement));

	sqlite3_free(expanded);
	return copy;
}

int query_column_count(const struct query *query)
{
	return sqlite3_column_count(query->statement);
}

const char *query_column_name(const struct query *query, int column)
{
	const char *name = sqlite3_column_name(query->statement, column);

	return name ? name : "";
}

enum sql_type query_type(const struct query *query, int column)
{
	static const enum sql_type types[] = {
		[SQLITE_INTEGER] = SQL_INTEGER, [SQLITE_FLOAT] = SQL_REAL, [SQLITE_TEXT] = SQL_TEXT,
		[SQLITE_BLOB] = SQL_BLOB,	[SQLITE_NULL] = SQL_NULL,
	};

	return types[sqlite3_column_type(query->statement, column)];
}

int64_t query_integer(const struct query *query, int column)
{
	return sqlite3_column_int64(query->statement, column);
}

double query_real(const struct query *query, int column)
{
	return sqlite3_column_double(query->statement, column);
}

const char *query_text(const struct query *query, int column)
{
	const char *text = (const char *)sqlite3_column_text(query->statement, column);

	return text ? text : "";
}

struct slice query_bytes(const struct query *query, int column)
{
	const char *data = sqlite3_column_blob(query->statement, column);

	return (struct slice){ data ? data : "", sqlite3_column_bytes(query->statement, column) };
}
