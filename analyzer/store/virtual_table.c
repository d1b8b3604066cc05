#include "analyzer/store/virtual_table.h"

#include "analyzer/store/internal.h"

struct connection {
	sqlite3_vtab base;
	struct store *store;
	const struct virtual_table *table;
};

struct scan {
	sqlite3_vtab_cursor base;
	void *cursor;
	int64_t row;
	bool has_row;
};

static const struct virtual_table *table_of(const sqlite3_vtab_cursor *scan)
{
	return ((const struct connection *)scan->pVtab)->table;
}

static int connect_table(sqlite3 *db, void *model, UNUSED int argc, UNUSED const char *const *argv,
			 sqlite3_vtab **out, UNUSED char **message)
{
	struct connection *connection = mem_new(1, sizeof(*connection));

	*connection = *(struct connection *)model;
	*out = &connection->base;

	AUTO(mem) char *sql = mem_printf("CREATE TABLE x (%s)", connection->table->columns);

	return sqlite3_declare_vtab(db, sql);
}

static int disconnect_table(sqlite3_vtab *table)
{
	free(table);
	return SQLITE_OK;
}

static int plan(UNUSED sqlite3_vtab *table, sqlite3_index_info *info)
{
	info->estimatedCost = 1e9;
	return SQLITE_OK;
}

static int open_scan(UNUSED sqlite3_vtab *table, sqlite3_vtab_cursor **out)
{
	*out = mem_new(1, sizeof(struct scan));
	return SQLITE_OK;
}

static void free_cursor(struct scan *scan)
{
	if (scan->cursor)
		table_of(&scan->base)->cleanup(scan->cursor);
	free(MOVE(scan->cursor));
}

static int close_scan(sqlite3_vtab_cursor *base)
{
	free_cursor((struct scan *)base);
	free(base);
	return SQLITE_OK;
}

static int fail(sqlite3_vtab_cursor *base, const struct error *err)
{
	base->pVtab->zErrMsg = sqlite3_mprintf("%s", err->text);
	return SQLITE_ERROR;
}

static int advance(sqlite3_vtab_cursor *base)
{
	struct scan *scan = (struct scan *)base;
	struct error err;
	int rc = table_of(base)->next(scan->cursor, &err);

	scan->row++;
	scan->has_row = rc > 0;
	return rc < 0 ? fail(base, &err) : SQLITE_OK;
}

static int begin_scan(sqlite3_vtab_cursor *base, UNUSED int index, UNUSED const char *name,
		      UNUSED int argc, UNUSED sqlite3_value **argv)
{
	const struct connection *connection = (struct connection *)base->pVtab;
	struct scan *scan = (struct scan *)base;
	struct error err;

	free_cursor(scan);
	*scan = (struct scan){ *base, .cursor = mem_new(1, connection->table->cursor_size) };
	if (connection->table->open(scan->cursor, connection->store, &err) < 0)
		return fail(base, &err);
	return advance(base);
}

static int is_at_end(sqlite3_vtab_cursor *base)
{
	return !((struct scan *)base)->has_row;
}

static int read_column(sqlite3_vtab_cursor *base, sqlite3_context *out, int column)
{
	struct virtual_value value = table_of(base)->value(((struct scan *)base)->cursor, column);

	if (value.text)
		sqlite3_result_text(out, value.text, -1, SQLITE_STATIC);
	else if (value.is_integer)
		sqlite3_result_int64(out, value.integer);
	return SQLITE_OK;
}

static int read_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *out)
{
	*out = ((struct scan *)base)->row;
	return SQLITE_OK;
}

void store_add_virtual_table(struct store *store, const struct virtual_table *table)
{
	static const sqlite3_module module = {
		.xConnect = connect_table,
		.xDisconnect = disconnect_table,
		.xBestIndex = plan,
		.xOpen = open_scan,
		.xClose = close_scan,
		.xFilter = begin_scan,
		.xNext = advance,
		.xEof = is_at_end,
		.xColumn = read_column,
		.xRowid = read_rowid,
	};
	struct connection *model = mem_new(1, sizeof(*model));

	*model = (struct connection){ .store = store, .table = table };
	sqlite3_create_module_v2(store->db, table->name, &module, model, free);
}
