/*
 * A table-valued function that yields rows from memory. Inserting from it takes about half as long
 * as binding each value: INSERT INTO t SELECT c0, c1 FROM _rows(?).
 */
#pragma once

#include <sqlite3.h>
#include <stddef.h>
#include <stdint.h>

#define ROW_SOURCE "_rows"
#define ROW_SOURCE_COLUMNS 32

struct row_value {
	int type; /* SQLITE_INTEGER and so on */
	uint32_t size;
	union {
		int64_t integer;
		double real;
		size_t offset; /* in `bytes` */
	};
};

/* Its argument, bound as a pointer of the type ROW_SOURCE. SQL text cannot make one. */
struct row_source {
	const struct row_value *values;
	size_t count, columns;
	const char *bytes;
};

int row_source_register(sqlite3 *db);
