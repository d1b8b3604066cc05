#include "analyzer/store/virtual_table.h"

#include "analyzer/store/internal.h"

/* Before 3.38, a list after IN cannot be told from one value, and would make a scan for each. */
#define CAN_TAKE_KEYS (SQLITE_VERSION_NUMBER >= 3038000)

/* A plan's number has two bits for each of its arguments, two for its order, and a bit for each
 * column. */
enum argument {
	ARGUMENT_FROM,
	ARGUMENT_TO,
	ARGUMENT_EQUAL,
	ARGUMENT_KEYS,
};

#define MAX_ARGUMENTS 6
#define ORDER_SHIFT (2 * MAX_ARGUMENTS)
#define COLUMNS_SHIFT (ORDER_SHIFT + 2)

struct connection {
	sqlite3_vtab base;
	struct store *store;
	const struct virtual_table *table;
};

struct scan {
	sqlite3_vtab_cursor base;
	void *cursor;
	struct virtual_bounds bounds;
	int64_t row;
	bool has_row;
};

static const struct virtual_table *table_of(const sqlite3_vtab_cursor *scan)
{
	return ((const struct connection *)scan->pVtab)->table;
}

static int connect_table(sqlite3 *db, void *model, UNUSED int argc, const char *const *argv,
			 sqlite3_vtab **out, UNUSED char **message)
{
	/* A stranger's database could name the module too, and nothing would have prepared for it.
	 */
	if (((struct connection *)model)->table->lazy_table && strcmp(argv[1], "temp") != 0)
		return SQLITE_ERROR;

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

/* The kind of argument that a constraint gives, or -1. */
static int use_of(const struct virtual_table *table, sqlite3_index_info *info, int index)
{
	int column = info->aConstraint[index].iColumn + 1, op = info->aConstraint[index].op;

	if (!info->aConstraint[index].usable || !column)
		return -1;
#if CAN_TAKE_KEYS
	sqlite3_value *constant;

	/* A value that is not known yet may be one of a list of rows, with a scan for each. */
	if (op == SQLITE_INDEX_CONSTRAINT_EQ && column == table->key_column &&
	    (sqlite3_vtab_in(info, index, true) ||
	     sqlite3_vtab_rhs_value(info, index, &constant) == SQLITE_OK))
		return ARGUMENT_KEYS;
	if (op == SQLITE_INDEX_CONSTRAINT_EQ && column == table->range_column)
		return sqlite3_vtab_rhs_value(info, index, &constant) == SQLITE_OK ? ARGUMENT_EQUAL
										   : -1;
#endif
	if (column != table->range_column)
		return -1;
	if (op == SQLITE_INDEX_CONSTRAINT_GT || op == SQLITE_INDEX_CONSTRAINT_GE)
		return ARGUMENT_FROM;
	return op == SQLITE_INDEX_CONSTRAINT_LT || op == SQLITE_INDEX_CONSTRAINT_LE ? ARGUMENT_TO
										    : -1;
}

/* As in struct virtual_bounds; or 0 if the table cannot give the order that is asked for. */
static int order_of(const struct connection *connection, const sqlite3_index_info *info)
{
	const struct virtual_table *table = connection->table;
	const struct sqlite3_index_orderby *terms = info->aOrderBy;

	if (!table->can_order || !info->nOrderBy || info->nOrderBy > 2 || terms[0].desc ||
	    terms[0].iColumn + 1 != table->key_column || !table->can_order(connection->store))
		return 0;
	if (info->nOrderBy == 1)
		return 1;
	return terms[1].desc ? 0
	       : terms[1].iColumn + 1 == table->group_column
		       ? 2
		       : terms[1].iColumn + 1 == table->range_column;
}

/* Even a narrowed scan may be long. So it costs little less, and SQLite makes it the outer loop. */
static int plan(sqlite3_vtab *base, sqlite3_index_info *info)
{
	const struct virtual_table *table = ((const struct connection *)base)->table;
	int count = 0, order = order_of((const struct connection *)base, info);

	info->orderByConsumed = order != 0;
	info->idxNum = (int)(info->colUsed & UINT16_MAX) << COLUMNS_SHIFT | order << ORDER_SHIFT;
	for (int i = 0; i < info->nConstraint && count < MAX_ARGUMENTS; i++) {
		int use = use_of(table, info, i);

		if (use < 0)
			continue;
		info->idxNum |= use << 2 * count;
		info->aConstraintUsage[i].argvIndex = ++count;
	}
	info->idxStr = !table->lazy_table ? NULL
		       : count || order	  ? (char *)NARROWED_SCAN
					  : (char *)STAND_IN_SCAN;
	info->estimatedCost = 1e12 * (1 - 0.1 * count);
	info->estimatedRows = 1000000;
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
	free(MOVE(scan->bounds.keys.items));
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

/* Only a whole number narrows a scan. */
static bool read_whole(sqlite3_value *value, int64_t *out)
{
	bool is_whole = sqlite3_value_numeric_type(value) == SQLITE_INTEGER;

	*out = sqlite3_value_int64(value);
	return is_whole;
}

static void take_keys(struct virtual_bounds *bounds, sqlite3_value *argument)
{
	bounds->keys.count = 0;
#if CAN_TAKE_KEYS
	sqlite3_value *value = argument;
	int result = sqlite3_vtab_in_first(argument, &value);
	bool is_list = result == SQLITE_OK || result == SQLITE_DONE;

	/* A key that is no whole number gives one that its rows cannot have. */
	if (!is_list)
		read_whole(argument, ARRAY_PUSH(bounds->keys));
	for (; result == SQLITE_OK && value; result = sqlite3_vtab_in_next(argument, &value))
		read_whole(value, ARRAY_PUSH(bounds->keys));
	bounds->has_keys = true;
#else
	(void)argument;
#endif
}

static void take_argument(struct virtual_bounds *bounds, enum argument kind, sqlite3_value *value)
{
	int64_t number;

	if (kind == ARGUMENT_KEYS) {
		take_keys(bounds, value);
	} else if (read_whole(value, &number)) {
		bounds->from = kind == ARGUMENT_TO ? bounds->from : MAX(bounds->from, number);
		bounds->to = kind == ARGUMENT_FROM ? bounds->to : MIN(bounds->to, number);
	}
}

static int begin_scan(sqlite3_vtab_cursor *base, int number, UNUSED const char *name, int argc,
		      sqlite3_value **argv)
{
	const struct connection *connection = (struct connection *)base->pVtab;
	struct scan *scan = (struct scan *)base;
	struct error err;

	free_cursor(scan);
	*scan = (struct scan){ *base, .cursor = mem_new(1, connection->table->cursor_size),
			       .bounds = { INT64_MIN, INT64_MAX, .order = number >> ORDER_SHIFT & 3,
					   .columns = number >> COLUMNS_SHIFT } };
	for (int i = 0; i < argc; i++)
		take_argument(&scan->bounds, number >> 2 * i & 3, argv[i]);
	if (connection->table->open(scan->cursor, connection->store, &scan->bounds, &err) < 0)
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
		/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
		sqlite3_result_text(out, value.text, -1,
				    value.is_borrowed ? SQLITE_TRANSIENT : SQLITE_STATIC);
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
		.xCreate = connect_table,
		.xDestroy = disconnect_table,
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
	AUTO(mem) char *name = mem_printf(table->lazy_table ? STAND_IN_MODULE : "%s", table->name);

	*model = (struct connection){ .store = store, .table = table };
	if (table->lazy_table)
		*ARRAY_PUSH(store->stand_ins) = table;
	sqlite3_create_module_v2(store->db, name, &module, model, free);
}
