/*
 * What every report shares. It runs queries into typed tables, applies --sort and --limit, and
 * prints them with the recording's warnings, in the format asked for.
 *
 * A report adds its tables, then returns report_print(). One with a text form of its own (charts,
 * sentences) checks report_is_text() and prints that itself, after report_print_warnings().
 */
#pragma once

#include "analyzer/derive/focus.h"
#include "analyzer/render/output.h"
#include "analyzer/store/query.h"

#define REPORT_NO_LIMIT (-1)

struct report {
	struct store *store; /* borrowed */
	const struct focus *focus;
	const char *file; /* as the user gave it, for naming in the next command to type */
	struct buffer selection,
		window; /* likewise the options that set the focus, each after a space */
	struct terminal terminal;
	enum format format;
	const char *sort;  /* --sort, or NULL */
	int64_t limit;	   /* --limit, 0 being all; or REPORT_NO_LIMIT if it was not given */
	const char *table; /* --table: the one to print, or NULL */
	bool show_sql;	   /* print the queries, and not their results */

	ARRAY(struct table *) tables;
	ARRAY(char *) warnings;
	struct buffer queries;
};

/* As a parameter's integer, this says that the parameter is text, even if that is NULL. */
#define PARAMETER_TEXT INT64_MIN

/* A query's parameter: an integer, unless `text` is set. A list ends with an empty entry. */
struct parameter {
	const char *name; /* with its colon */
	int64_t integer;
	const char *text;
};

/* Reads the recording's warnings. The caller then sets the options. */
int report_init(struct report *report, struct store *store, FILE *stream, struct error *err);
void report_cleanup(struct report *report);

/*
 * Runs the query in the embedded file `path`, and adds its result to the report as the table
 * `name`. `column_styles` describes some of its columns, by name, and ends with an empty entry; by
 * default "dur" and "*_ns" are durations, and text leaves out ids, "*ts", "exit_*" and "cmdline".
 * `parameters`, `column_styles` and `out` may be NULL. The report owns *out.
 */
int report_query(struct report *report, const char *name, const char *path,
		 const struct parameter *parameters, const struct column *column_styles,
		 struct table **out, struct error *err);
/* One query of a report, for report_query_all(). */
struct report_part {
	const char *name;
	const char *path; /* within schema/reports/, without ".sql" */
	const struct column *column_styles;
	struct table **out;
};

/* Runs report_query() for each, up to an empty entry. */
int report_query_all(struct report *report, struct report_part *parts,
		     const struct parameter *parameters, struct error *err);
/* Adds a table that was made by hand, and takes ownership of it. */
void report_add(struct report *report, struct table *table);
/* Makes a table the first, which is the one that CSV has. */
void report_lead_with(struct report *report, const struct table *table);
PRINTF_LIKE(2) void report_warn(struct report *report, const char *format, ...);

/*
 * Makes a table the main one, and applies --sort and --limit to it. Without --limit, text keeps
 * `text_limit` rows (0 for all), and machine formats keep all.
 */
int report_order(struct report *report, struct table *table, size_t text_limit, struct error *err);
/* The same for each of the tables that has --sort's column. The last becomes the main one. */
int report_order_each(struct report *report, struct table *const *tables, size_t count,
		      size_t text_limit, struct error *err);

/* False with --show-sql or --table too: then report_print() is all that is left to do. */
bool report_is_text(const struct report *report);
/* To stderr. */
void report_print_warnings(const struct report *report);
/* For a text form: an empty line, the title if there is one, and the table; nothing for no rows. */
void report_print_table(const struct report *report, struct table *table, const char *title);
/* The warnings and every table. CSV has the first table alone, unless --table names another. */
int report_print(struct report *report, struct error *err);

/* Makes an empty table with the query's columns. With NULL `column_styles` they are all plain. */
struct table *report_table_of(const struct query *query, const char *name,
			      const struct column *column_styles);
/* Fills a cell for each column of the query's current row. The cells borrow from the query. */
void report_cells_of(const struct query *query, struct cell *cells);
