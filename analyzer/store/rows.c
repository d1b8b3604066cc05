#include "analyzer/store/rows.h"

#include "analyzer/store/internal.h"
#include "analyzer/store/row_source.h"
#include "common/base/text.h"

#define BATCH_ROWS 512
#define BATCH_BYTES (256 << 10)

struct rows {
	struct store *store;
	struct buffer sql;
	size_t columns;
	sqlite3_stmt *statement; /* prepared when first needed */
	struct row_value *values;
	size_t count;
	struct buffer bytes;
	int failure;
	struct error error;
};

struct rows *rows_new(struct store *store, const char *table, const char *columns)
{
	struct rows *rows = mem_new(1, sizeof(*rows));

	rows->store = store;
	/* OR FAIL spares SQLite a journal for each statement. */
	buffer_printf(&rows->sql, "INSERT OR FAIL INTO %s (%s) SELECT c0", table, columns);
	for (rows->columns = 1; *columns; columns++)
		if (*columns == ',')
			buffer_printf(&rows->sql, ", c%zu", rows->columns++);
	buffer_add_text(&rows->sql, " FROM " ROW_SOURCE "(?)");
	rows->values = mem_resize(NULL, rows->columns * BATCH_ROWS, sizeof(*rows->values));
	return rows;
}

void rows_free(struct rows *rows)
{
	if (!rows)
		return;
	sqlite3_finalize(rows->statement);
	buffer_cleanup(&rows->bytes);
	free(rows->values);
	buffer_cleanup(&rows->sql);
	free(rows);
}

static void flush(struct rows *rows)
{
	STORE_LOCKED(rows->store);
	struct row_source source = { rows->values, rows->count, rows->columns,
				     buffer_text(&rows->bytes) };

	if (rows->count && !rows->statement && !rows->failure &&
	    sqlite3_prepare_v2(rows->store->db, rows->sql.data, -1, &rows->statement, NULL) !=
		    SQLITE_OK)
		rows->failure = store_error(rows->store, &rows->error);
	if (rows->count && !rows->failure) {
		sqlite3_bind_pointer(rows->statement, 1, &source, ROW_SOURCE, NULL);
		if (sqlite3_step(rows->statement) != SQLITE_DONE)
			rows->failure = store_error(rows->store, &rows->error);
		sqlite3_reset(rows->statement);
	}
	rows->count = 0;
	buffer_truncate(&rows->bytes, 0);
}

static inline void add(struct rows *rows, struct row_value value)
{
	rows->values[rows->count++] = value;
	if (unlikely(rows->count == rows->columns * BATCH_ROWS ||
		     (rows->bytes.size > BATCH_BYTES && rows->count % rows->columns == 0)))
		flush(rows);
}

void rows_null(struct rows *rows)
{
	add(rows, (struct row_value){ .type = SQLITE_NULL });
}

void rows_integer(struct rows *rows, int64_t value)
{
	add(rows, (struct row_value){ .type = SQLITE_INTEGER, .integer = value });
}

void rows_real(struct rows *rows, double value)
{
	add(rows, (struct row_value){ .type = SQLITE_FLOAT, .real = value });
}

static void add_bytes(struct rows *rows, int type, struct slice bytes)
{
	size_t offset = rows->bytes.size;

	if (!bytes.data) {
		rows_null(rows);
		return;
	}
	if (type == SQLITE_TEXT)
		text_add_utf8(&rows->bytes, bytes);
	else
		buffer_add(&rows->bytes, bytes.data, bytes.size);
	add(rows, (struct row_value){
			  .type = type, .size = rows->bytes.size - offset, .offset = offset });
}

void rows_text(struct rows *rows, const char *text)
{
	add_bytes(rows, SQLITE_TEXT, slice_of(text));
}

void rows_slice(struct rows *rows, struct slice text)
{
	add_bytes(rows, SQLITE_TEXT, text);
}

void rows_blob(struct rows *rows, struct slice bytes)
{
	add_bytes(rows, SQLITE_BLOB, bytes);
}

int rows_finish(struct rows *rows, struct error *err)
{
	flush(rows);
	if (rows->failure)
		*err = rows->error;
	return rows->failure;
}
