#include "analyzer/store/row_source.h"

#include "common/base/buffer.h"
#include "common/base/cleanup.h"
#include "common/base/mem.h"

struct cursor {
	sqlite3_vtab_cursor base;
	struct row_source rest;
};

static int connect_table(sqlite3 *db, UNUSED void *context, UNUSED int argc,
			 UNUSED const char *const *argv, sqlite3_vtab **out, UNUSED char **message)
{
	AUTO(buffer) struct buffer sql = { 0 };

	for (int i = 0; i < ROW_SOURCE_COLUMNS; i++)
		buffer_printf(&sql, "%sc%d, ", i ? "" : "CREATE TABLE x (", i);
	buffer_add_text(&sql, "source HIDDEN)");

	int result = sqlite3_declare_vtab(db, sql.data);

	*out = result == SQLITE_OK ? mem_new(1, sizeof(**out)) : NULL;
	return result;
}

static int disconnect_table(sqlite3_vtab *table)
{
	free(table);
	return SQLITE_OK;
}

static int plan(UNUSED sqlite3_vtab *table, sqlite3_index_info *info)
{
	if (info->nConstraint != 1 || !info->aConstraint->usable)
		return SQLITE_CONSTRAINT;
	*info->aConstraintUsage = (struct sqlite3_index_constraint_usage){ 1, true };
	return SQLITE_OK;
}

static int open_cursor(UNUSED sqlite3_vtab *table, sqlite3_vtab_cursor **out)
{
	*out = mem_new(1, sizeof(struct cursor));
	return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *cursor)
{
	free(cursor);
	return SQLITE_OK;
}

static int begin_scan(sqlite3_vtab_cursor *cursor, UNUSED int number, UNUSED const char *name,
		      UNUSED int argc, sqlite3_value **argv)
{
	const struct row_source *source = sqlite3_value_pointer(argv[0], ROW_SOURCE);

	((struct cursor *)cursor)->rest = source ? *source : (struct row_source){ 0 };
	return SQLITE_OK;
}

static int advance(sqlite3_vtab_cursor *cursor)
{
	struct row_source *rest = &((struct cursor *)cursor)->rest;

	rest->values += rest->columns;
	rest->count -= rest->columns;
	return SQLITE_OK;
}

static int is_at_end(sqlite3_vtab_cursor *cursor)
{
	return !((struct cursor *)cursor)->rest.count;
}

static int read_column(sqlite3_vtab_cursor *cursor, sqlite3_context *out, int column)
{
	const struct row_source *rest = &((struct cursor *)cursor)->rest;
	const struct row_value *value = &rest->values[column];

	if (value->type == SQLITE_INTEGER)
		sqlite3_result_int64(out, value->integer);
	else if (value->type == SQLITE_FLOAT)
		sqlite3_result_double(out, value->real);
	else if (value->type == SQLITE_TEXT)
		sqlite3_result_text(out, rest->bytes + value->offset, (int)value->size,
				    SQLITE_STATIC);
	else if (value->type == SQLITE_BLOB)
		sqlite3_result_blob(out, rest->bytes + value->offset, (int)value->size,
				    SQLITE_STATIC);
	return SQLITE_OK;
}

static int read_rowid(sqlite3_vtab_cursor *cursor, sqlite3_int64 *out)
{
	*out = (sqlite3_int64)((struct cursor *)cursor)->rest.count;
	return SQLITE_OK;
}

int row_source_register(sqlite3 *db)
{
	static const sqlite3_module module = {
		.xConnect = connect_table,
		.xDisconnect = disconnect_table,
		.xBestIndex = plan,
		.xOpen = open_cursor,
		.xClose = close_cursor,
		.xFilter = begin_scan,
		.xNext = advance,
		.xEof = is_at_end,
		.xColumn = read_column,
		.xRowid = read_rowid,
	};

	return sqlite3_create_module(db, ROW_SOURCE, &module, NULL);
}
