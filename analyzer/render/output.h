/* Tables as text, CSV or JSON. The caller checks the stream for write errors. */
#pragma once

#include "analyzer/render/table.h"
#include "analyzer/render/terminal.h"

enum format {
	FORMAT_TEXT,
	FORMAT_CSV,
	FORMAT_JSON,
};

/* Reads the value of --format. NULL is text; an unknown name is a misuse. */
int format_parse(const char *name, enum format *out, struct error *err);

/* The title, the headings and the rows, aligned and fitted; then how many rows were left out. */
void output_text(const struct terminal *terminal, const struct table *table);
/* The width that the text would take with nothing cut. A caller can give the rest to a bar. */
size_t output_text_width(const struct table *table);

/* One table in any format. Its JSON is an array of row objects. */
void output_table(const struct terminal *terminal, enum format format, const struct table *table);

/* {"version": 1, "warnings": [...], "tables": {NAME: [row objects]}} */
void output_json_report(FILE *stream, const struct table *const *tables, size_t table_count,
			const char *const *warnings, size_t warning_count);
/* One row as a JSON object, on a line of its own. */
void output_json_object(FILE *stream, const struct table *table, size_t row);

/*
 * CSV or a JSON array, a row at a time, for a result that need not fit in memory.
 *
 * CSV follows RFC 4180, with LF. Null is an empty field and empty text is "". Text that a
 * spreadsheet would run as a formula gets a leading apostrophe. Control characters are kept,
 * except on a terminal. In both formats a blob is hexadecimal.
 */
struct row_writer {
	FILE *stream;
	enum format format;
	bool to_terminal;
	const struct table *shape;
	struct buffer *keys; /* JSON: each column's quoted name */
	struct buffer line, field;
	size_t rows;
};

/* Borrows `shape` for its columns; its rows are not written. */
void row_writer_begin(struct row_writer *writer, FILE *stream, enum format format,
		      const struct table *shape);
void row_writer_add(struct row_writer *writer, const struct cell *cells);
/* Without it a JSON array stays open, so that a failed query cannot pass for a whole result. */
void row_writer_end(struct row_writer *writer);
/* Also accepts a zeroed writer. */
void row_writer_cleanup(struct row_writer *writer);
