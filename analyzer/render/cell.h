/* One typed value, and how it is formatted. */
#pragma once

#include <stdint.h>

#include "common/base/buffer.h"

enum cell_type {
	CELL_NULL,
	CELL_INTEGER,
	CELL_REAL,
	CELL_TEXT,
	CELL_BLOB,
};

/* A zeroed cell is null. It borrows its bytes; those of a table's cells have a NUL after them. */
struct cell {
	enum cell_type type;
	union {
		int64_t integer;
		double real;
		struct slice bytes;
	};
};

/* How people read a number. Machine formats give the bare number, and nanoseconds as integers. */
enum unit {
	UNIT_PLAIN,    /* 1234567, 0.5 */
	UNIT_COUNT,    /* 1,234,567 */
	UNIT_DURATION, /* nanoseconds: 3.12ms */
	UNIT_TIME,     /* nanoseconds from some start: 1.250000s */
	UNIT_SIZE,     /* bytes: 3.4 MB */
	UNIT_PERCENT,  /* 27 is 27.0% */
	UNIT_SHARE,    /* 0.27 is 27.0% */
	UNIT_RATIO,    /* 1.52x */
	UNIT_DECIMAL,  /* 1.52 */
};

struct cell cell_null(void);
struct cell cell_integer(int64_t integer);
/* Null for NaN and the infinities. */
struct cell cell_real(double real);
/* Null for NULL. */
struct cell cell_text(const char *text);
struct cell cell_slice(struct slice text);
struct cell cell_blob(struct slice bytes);

bool cell_is_number(struct cell cell);
/* A number as the type asked for, rounded if need be. Anything else is 0. */
int64_t cell_as_integer(struct cell cell);
double cell_as_real(struct cell cell);
/* The text of a table's cell. Anything else is "". */
const char *cell_as_text(struct cell cell);

/* Orders as SQL does: null, then numbers, text and blobs. */
int cell_compare(struct cell a, struct cell b);

/* Appends the value for people, safe for a terminal. Null is "-"; a blob is hexadecimal. */
void cell_add_display(struct buffer *out, struct cell cell, enum unit unit);
/* Appends a number or a blob as CSV and JSON have it: all its digits, and no unit. */
void cell_add_exact(struct buffer *out, struct cell cell, enum unit unit);
