#include "analyzer/export/export.h"
#include "analyzer/report/report.h"
#include "analyzer/store/schema.h"
#include "common/base/embedded.h"

static int write_table(struct store *store, struct folder *folder, const char *name,
		       struct error *err)
{
	AUTO(mem) char *sql = mem_printf("SELECT * FROM %s", name);
	AUTO(query) struct query *query = NULL;
	AUTO(row_writer) struct row_writer writer = { 0 };
	FILE *stream = NULL;
	int rc = query_open(store, sql, &query, err);

	if (rc >= 0)
		rc = folder_add(folder, name, "csv", &stream, err);
	if (rc < 0)
		return rc;

	AUTO(table) struct table *shape = report_table_of(query, name, NULL);
	AUTO(mem) struct cell *cells = mem_new(shape->columns.count, sizeof(*cells));

	row_writer_begin(&writer, stream, FORMAT_CSV, shape);
	while ((rc = query_next(query, err)) > 0) {
		report_cells_of(query, cells);
		row_writer_add(&writer, cells);
	}
	row_writer_end(&writer);
	return rc;
}

int export_csv(struct store *store, struct folder *folder, struct error *err)
{
	int rc = 0;

	for (const struct embedded_file *file = embedded_files; file->path; file++) {
		struct slice path = slice_of(file->path);
		const char *text = file->text;
		struct definition definition;

		if (!slice_starts_with(path, "schema/tables/") &&
		    !slice_starts_with(path, "schema/derived/"))
			continue;
		while (rc == 0 && schema_next(&text, &definition)) {
			AUTO(mem) char *name = mem_copy(definition.name.data, definition.name.size);

			/* whatif is a prediction, and needs the whole recording in memory. */
			if (*name != '_' && !slice_equals(definition.kind, "INDEX") &&
			    strcmp(name, "whatif") != 0)
				rc = write_table(store, folder, name, err);
		}
	}
	return rc;
}
