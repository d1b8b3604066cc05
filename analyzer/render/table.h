/* A typed table in memory: what a report makes, before any format is chosen (see output.h). */
#pragma once

#include "analyzer/render/cell.h"
#include "common/base/array.h"
#include "common/base/error.h"

enum audience {
	AUDIENCE_ALL,
	AUDIENCE_MACHINE, /* left out of text: an id, a raw timestamp */
	AUDIENCE_TEXT,	  /* left out of CSV and JSON: a bar, an indented name */
};

/* All but `name` may be left zero. The table owns `name`; other strings must outlive it. */
struct column {
	const char *name;
	const char *heading; /* in text; by default the name in capitals, without "_ns" */
	enum unit unit;
	enum audience audience;
	const char *null_text; /* in text; by default "-" */
	bool shrinks;	       /* its text may be cut to fit the terminal */
	int expendable; /* above 0: left out if the table still does not fit, the highest first */
	bool hide_if_empty; /* left out of text when each cell is null or "" */
};

/* Callers may read all of it, and change `title`, `omitted` and the columns' formatting. */
struct table {
	char *name;	   /* its key in JSON */
	const char *title; /* a line above it in text, or NULL; must outlive the table */
	ARRAY(struct column) columns;
	ARRAY(struct cell *) rows; /* each has columns.count cells */
	size_t omitted;		   /* rows cut off by a limit; text says so */
};

/* `columns` ends with an empty entry, or is NULL. */
struct table *table_new(const char *name, const struct column *columns);
void table_free(struct table *table);
DEFINE_AUTO(table)

/* Appends a column, null in the rows so far. The result is valid until the next is added. */
struct column *table_add_column(struct table *table, struct column column);
/* NULL if there is none of that name. */
struct column *table_column(const struct table *table, const char *name);

/* Appends a copy of `cells`, one for each column, or nulls for NULL. Returns the row's number. */
size_t table_add_row(struct table *table, const struct cell *cells);
/* The row and the column must exist. Setting copies the cell's bytes. */
struct cell table_get(const struct table *table, size_t row, const char *column);
void table_set(struct table *table, size_t row, const char *column, struct cell cell);

/* Shorthands for table_get(): 0 or "" for null. */
int64_t table_integer(const struct table *table, size_t row, const char *column);
double table_real(const struct table *table, size_t row, const char *column);
const char *table_text(const struct table *table, size_t row, const char *column);

/*
 * Sorts by a user's key: a column's name (with or without "_ns") or its heading, in any case, then
 * perhaps ":asc" or ":desc". By default, quantities go largest first; text, times and plain numbers
 * go smallest first. Nulls go last and ties keep their order. An unknown key is a misuse, whose
 * remedy lists the columns.
 */
int table_sort(struct table *table, const char *key, struct error *err);
bool table_can_sort(const struct table *table, const char *key);
/* Keeps the first `count` rows, and adds the number of the rest to `omitted`. */
void table_limit(struct table *table, size_t count);

/* Appends the column's heading, safe for a terminal. */
void column_add_heading(struct buffer *out, const struct column *column);
