/*
 * Inserts rows, many to a statement. Give each row's values in the order of the columns. A failure
 * is kept, and reported by rows_finish().
 */
#pragma once

#include <stdint.h>

#include "analyzer/store/store.h"

struct rows;

/* `columns` has commas between its names, of which there are at most 32. */
struct rows *rows_new(struct store *store, const char *table, const char *columns);
void rows_free(struct rows *rows);
DEFINE_AUTO(rows)

void rows_null(struct rows *rows);
void rows_integer(struct rows *rows, int64_t value);
void rows_real(struct rows *rows, double value);
/* Text is copied, and made valid UTF-8. A NULL pointer is NULL. */
void rows_text(struct rows *rows, const char *text);
void rows_slice(struct rows *rows, struct slice text);
void rows_blob(struct rows *rows, struct slice bytes);

static inline void rows_integer_if(struct rows *rows, bool known, int64_t value)
{
	if (known)
		rows_integer(rows, value);
	else
		rows_null(rows);
}

/* A utid or upid: 0 is NULL. */
static inline void rows_id(struct rows *rows, uint32_t id)
{
	rows_integer_if(rows, id != 0, id);
}

/* Writes what is left. More rows may follow. */
int rows_finish(struct rows *rows, struct error *err);
