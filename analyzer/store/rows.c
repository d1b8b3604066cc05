#include "analyzer/store/rows.h"

#include "analyzer/store/internal.h"
#include "common/base/text.h"

#define BATCH_ROWS 50
#define BATCH_BYTES (1 << 20)

struct value {
	int type; /* SQLITE_INTEGER and so on */
	uint32_t size;
	union {
		int64_t integer;
		double real;
		size_t offset; /* in `bytes` */
	};
};

struct rows {
	struct store *store;
	char *head; /* of the statement, up to its values */
	size_t columns;
	sqlite3_stmt *batch, *single; /* prepared when first needed */
	struct value *values;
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
	rows->head = mem_printf("INSERT OR FAIL INTO %s (%s) VALUES", table, columns);
	for (rows->columns = 1; *columns; columns++)
		rows->columns += *columns == ',';
	rows->values = mem_new(rows->columns * BATCH_ROWS, sizeof(*rows->values));
	return rows;
}

void rows_free(struct rows *rows)
{
	if (!rows)
		return;
	sqlite3_finalize(rows->batch);
	sqlite3_finalize(rows->single);
	buffer_cleanup(&rows->bytes);
	free(rows->values);
	free(rows->head);
	free(rows);
}

static void note_failure(struct rows *rows)
{
	if (!rows->failure)
		rows->failure = store_error(rows->store, &rows->error);
}

static void prepare(struct rows *rows, size_t count, sqlite3_stmt **out)
{
	AUTO(buffer) struct buffer sql = { 0 };

	buffer_add_text(&sql, rows->head);
	for (size_t i = 0; i < count; i++)
		buffer_add_text(&sql, i % rows->columns ? ",?" : i ? "),(?" : "(?");
	buffer_add_char(&sql, ')');
	if (sqlite3_prepare_v2(rows->store->db, sql.data, -1, out, NULL) != SQLITE_OK)
		note_failure(rows);
}

static void insert(struct rows *rows, sqlite3_stmt **statement, const struct value *values,
		   size_t count)
{
	const char *bytes = buffer_text(&rows->bytes);

	if (!*statement && !rows->failure)
		prepare(rows, count, statement);
	if (rows->failure)
		return;
	for (int i = 1; i <= (int)count; i++, values++) {
		if (values->type == SQLITE_INTEGER)
			sqlite3_bind_int64(*statement, i, values->integer);
		else if (values->type == SQLITE_NULL)
			sqlite3_bind_null(*statement, i);
		else if (values->type == SQLITE_FLOAT)
			sqlite3_bind_double(*statement, i, values->real);
		else if (values->type == SQLITE_TEXT)
			sqlite3_bind_text(*statement, i, bytes + values->offset, (int)values->size,
					  SQLITE_STATIC);
		else
			sqlite3_bind_blob(*statement, i, bytes + values->offset, (int)values->size,
					  SQLITE_STATIC);
	}
	if (sqlite3_step(*statement) != SQLITE_DONE)
		note_failure(rows);
	sqlite3_reset(*statement);
}

static void flush(struct rows *rows)
{
	if (rows->count == rows->columns * BATCH_ROWS)
		insert(rows, &rows->batch, rows->values, rows->count);
	else
		for (size_t at = 0; at < rows->count; at += rows->columns)
			insert(rows, &rows->single, rows->values + at, rows->columns);
	rows->count = 0;
	buffer_truncate(&rows->bytes, 0);
}

static inline void add(struct rows *rows, struct value value)
{
	rows->values[rows->count++] = value;
	if (unlikely(rows->count == rows->columns * BATCH_ROWS ||
		     (rows->bytes.size > BATCH_BYTES && rows->count % rows->columns == 0)))
		flush(rows);
}

void rows_null(struct rows *rows)
{
	add(rows, (struct value){ .type = SQLITE_NULL });
}

void rows_integer(struct rows *rows, int64_t value)
{
	add(rows, (struct value){ .type = SQLITE_INTEGER, .integer = value });
}

void rows_real(struct rows *rows, double value)
{
	add(rows, (struct value){ .type = SQLITE_FLOAT, .real = value });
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
	add(rows,
	    (struct value){ .type = type, .size = rows->bytes.size - offset, .offset = offset });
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
