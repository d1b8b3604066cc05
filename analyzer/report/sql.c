#include "analyzer/report/sql.h"

#include "analyzer/store/schema.h"
#include "common/base/embedded.h"

/* Text is aligned a page at a time, so that a large result need not fit in memory. */
#define PAGE_ROWS 50000

static int print_text(struct query *query, struct table *table, struct cell *cells,
		      struct error *err)
{
	struct terminal terminal = terminal_of(stdout);
	bool has_printed = false;
	int rc;

	ARRAY_EACH(column, table->columns) {
		column->heading = column->name;
		column->null_text = "NULL";
	}
	while ((rc = query_next(query, err)) > 0) {
		report_cells_of(query, cells);
		if (table_add_row(table, cells) + 1 == PAGE_ROWS) {
			output_text(&terminal, table);
			table_limit(table, 0);
			table->omitted = 0;
			has_printed = true;
		}
	}
	if (rc == 0 && (table->rows.count || !has_printed))
		output_text(&terminal, table);
	return rc;
}

static int print_rows(struct query *query, enum format format, struct error *err)
{
	AUTO(table) struct table *table = report_table_of(query, "result", NULL);
	AUTO(mem) struct cell *cells = mem_new(table->columns.count, sizeof(*cells));
	AUTO(row_writer) struct row_writer writer = { 0 };

	if (format == FORMAT_TEXT)
		return print_text(query, table, cells, err);

	int rc = query_next(query, err);

	if (rc >= 0)
		row_writer_begin(&writer, stdout, format, table);
	for (; rc > 0 && !ferror(stdout); rc = query_next(query, err)) {
		report_cells_of(query, cells);
		row_writer_add(&writer, cells);
	}
	if (rc == 0)
		row_writer_end(&writer);
	return MIN(rc, 0);
}

int sql_print_results(struct store *store, const char *sql, enum format format, struct error *err)
{
	for (bool is_first = true;; is_first = false) {
		AUTO(query) struct query *query = NULL;
		int rc = query_open_untrusted(store, &sql, &query, err);

		if (rc == -EIO)
			return error_remedy(
				err, rc,
				"`percept sql --schema` lists the tables and their columns.");
		if (rc < 0 || !query)
			return rc;
		if (!is_first && format != FORMAT_JSON)
			putchar('\n');
		rc = print_rows(query, format, err);
		if (rc < 0)
			return rc;
	}
}

struct schema_walk {
	const char *const *folder;
	const struct embedded_file *file;
	const char *text;
};

static bool next_public(struct schema_walk *walk, struct definition *out)
{
	static const char *const folders[] = { "schema/tables/", "schema/derived/", NULL };

	if (!walk->folder)
		*walk = (struct schema_walk){ folders, embedded_files, "" };
	while (*walk->folder) {
		if (schema_next(&walk->text, out)) {
			if (*out->name.data != '_' && !slice_equals(out->kind, "INDEX"))
				return true;
		} else if (!walk->file->path) {
			*walk = (struct schema_walk){ walk->folder + 1, embedded_files, "" };
		} else {
			if (slice_starts_with(slice_of(walk->file->path), *walk->folder))
				walk->text = walk->file->text;
			walk->file++;
		}
	}
	return false;
}

bool sql_print_schema(FILE *stream, const char *name)
{
	struct schema_walk walk = { 0 };
	struct definition table;
	bool found = false;

	while (next_public(&walk, &table)) {
		if (name && !slice_equals(table.name, name))
			continue;
		/* How a view is made is private. */
		const char *end = strstr(table.sql.data, "\n)");

		fprintf(stream, "%s%.*s%.*s\n);\n", found ? "\n" : "", (int)table.comment.size,
			table.comment.data, (int)(end - table.sql.data), table.sql.data);
		found = true;
	}
	return found;
}

void sql_add_table_names(struct buffer *out)
{
	struct schema_walk walk = { 0 };
	struct definition table;

	while (next_public(&walk, &table))
		buffer_printf(out, "%s%.*s", out->size ? " " : "", (int)table.name.size,
			      table.name.data);
}
