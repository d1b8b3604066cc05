#include "analyzer/report/report.h"

#include <stdarg.h>

#include "analyzer/render/layout.h"
#include "common/base/embedded.h"

int report_init(struct report *report, struct store *store, FILE *stream, struct error *err)
{
	AUTO(query) struct query *query = NULL;

	*report = (struct report){ .store = store,
				   .focus = focus_of(store),
				   .terminal = terminal_of(stream),
				   .limit = REPORT_NO_LIMIT };

	int rc = query_open_for(store, report->focus->recording_id,
				"SELECT text FROM warning WHERE recording_id = :recording_id",
				&query, err);

	while (rc >= 0 && (rc = query_next(query, err)) > 0)
		report_warn(report, "%s", query_text(query, 0));
	return rc;
}

void report_cleanup(struct report *report)
{
	ARRAY_EACH(table, report->tables)
		table_free(*table);
	ARRAY_EACH(warning, report->warnings)
		free(*warning);
	free(report->tables.items);
	free(report->warnings.items);
	buffer_cleanup(&report->queries);
	buffer_cleanup(&report->selection);
	buffer_cleanup(&report->window);
}

static bool is_duration(const char *name)
{
	size_t size = strlen(name);

	return strcmp(name, "dur") == 0 || (size > 3 && strcmp(name + size - 3, "_ns") == 0);
}

static bool is_for_machines(const char *name)
{
	const char *last = strrchr(name, '_');

	last = last ? last + 1 : name;
	return strcmp(name, "exit_code") == 0 || strcmp(name, "exit_signal") == 0 ||
	       strcmp(last, "utid") == 0 || strcmp(last, "upid") == 0 || strcmp(last, "ts") == 0 ||
	       strcmp(name, "cmdline") == 0;
}

struct table *report_table_of(const struct query *query, const char *name,
			      const struct column *column_styles)
{
	struct table *table = table_new(name, NULL);

	for (int i = 0; i < query_column_count(query); i++) {
		struct column column = { .name = query_column_name(query, i) };
		const struct column *style = column_styles;

		while (style && style->name && strcmp(style->name, column.name) != 0)
			style++;
		if (style && style->name)
			column = *style;
		else if (column_styles && is_for_machines(column.name))
			column.audience = AUDIENCE_MACHINE;
		if (column_styles && !column.unit && is_duration(column.name))
			column.unit = UNIT_DURATION;
		table_add_column(table, column);
	}
	return table;
}

void report_cells_of(const struct query *query, struct cell *cells)
{
	for (int i = 0; i < query_column_count(query); i++) {
		enum sql_type type = query_type(query, i);

		cells[i] = type == SQL_INTEGER ? cell_integer(query_integer(query, i))
			   : type == SQL_REAL  ? cell_real(query_real(query, i))
			   : type == SQL_TEXT  ? cell_slice(query_bytes(query, i))
			   : type == SQL_BLOB  ? cell_blob(query_bytes(query, i))
					       : cell_null();
	}
}

static int open_query(struct report *report, const char *path, const struct parameter *parameters,
		      struct query **out, struct error *err)
{
	int rc = query_open(report->store, embedded_text(path), out, err);

	for (; rc == 0 && parameters && parameters->name; parameters++) {
		if (parameters->text || parameters->integer == PARAMETER_TEXT)
			query_bind_text(*out, parameters->name, parameters->text);
		else
			query_bind_integer(*out, parameters->name, parameters->integer);
	}
	if (rc == 0 && report->show_sql) {
		AUTO(mem) char *sql = query_expanded(*out);
		size_t size = strlen(sql);

		while (size && strchr(";\n", sql[size - 1]))
			size--;
		buffer_printf(&report->queries, "%s%.*s;\n", report->queries.size ? "\n" : "",
			      (int)size, sql);
	}
	return rc;
}

int report_query(struct report *report, const char *name, const char *path,
		 const struct parameter *parameters, const struct column *column_styles,
		 struct table **out, struct error *err)
{
	static const struct column no_styles[] = { { 0 } };
	AUTO(query) struct query *query = NULL;
	int rc = open_query(report, path, parameters, &query, err);

	if (rc < 0)
		return rc;

	struct table *table =
		report_table_of(query, name, column_styles ? column_styles : no_styles);
	AUTO(mem) struct cell *cells = mem_new(table->columns.count, sizeof(*cells));

	report_add(report, table);
	while ((rc = query_next(query, err)) > 0) {
		report_cells_of(query, cells);
		table_add_row(table, cells);
	}
	if (out)
		*out = table;
	return rc;
}

int report_query_all(struct report *report, struct report_part *parts,
		     const struct parameter *parameters, struct error *err)
{
	int rc = 0;

	for (; parts->name && rc == 0; parts++) {
		AUTO(mem) char *path = mem_printf("schema/reports/%s.sql", parts->path);

		rc = report_query(report, parts->name, path, parameters, parts->column_styles,
				  parts->out, err);
	}
	return rc;
}

void report_lead_with(struct report *report, const struct table *table)
{
	struct table **tables = report->tables.items;

	for (size_t i = report->tables.count; i-- > 1;) {
		if (tables[i] != table)
			continue;

		struct table *moved = tables[i];

		tables[i] = tables[i - 1];
		tables[i - 1] = moved;
	}
}

void report_add(struct report *report, struct table *table)
{
	*ARRAY_PUSH(report->tables) = table;
}

void report_warn(struct report *report, const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	if (vasprintf(&text, format, arguments) >= 0)
		*ARRAY_PUSH(report->warnings) = text;
	va_end(arguments);
}

int report_order(struct report *report, struct table *table, size_t text_limit, struct error *err)
{
	int rc = report->sort ? table_sort(table, report->sort, err) : 0;
	size_t limit = report->limit != REPORT_NO_LIMIT ? (size_t)report->limit
		       : report->format == FORMAT_TEXT	? text_limit
							: 0;

	if (limit)
		table_limit(table, limit);
	report_lead_with(report, table);
	return rc;
}

int report_order_each(struct report *report, struct table *const *tables, size_t count,
		      size_t text_limit, struct error *err)
{
	bool is_known = !report->sort;
	int rc = 0;

	for (size_t i = 0; i < count; i++)
		is_known = is_known || table_can_sort(tables[i], report->sort);
	for (size_t i = 0; i < count && rc == 0; i++)
		if (!is_known || !report->sort || table_can_sort(tables[i], report->sort))
			rc = report_order(report, tables[i], text_limit, err);
	return rc;
}

bool report_is_text(const struct report *report)
{
	return report->format == FORMAT_TEXT && !report->show_sql && !report->table;
}

void report_print_warnings(const struct report *report)
{
	struct terminal terminal = terminal_of(stderr);

	fflush(report->terminal.stream);
	ARRAY_EACH(warning, report->warnings)
		layout_print_labelled(&terminal, STYLE_WARNING, "warning:", 9, *warning);
}

void report_print_table(const struct report *report, struct table *table, const char *title)
{
	if (!table->rows.count)
		return;
	fputc('\n', report->terminal.stream);
	table->title = title;
	output_text(&report->terminal, table);
}

static int choose_table(const struct report *report, size_t *index, struct error *err)
{
	AUTO(buffer) struct buffer names = { 0 };

	for (*index = 0; *index < report->tables.count; ++*index) {
		const char *name = report->tables.items[*index]->name;

		if (!report->table || strcmp(name, report->table) == 0)
			return 0;
		buffer_printf(&names, "%s%s", *index ? ", " : "", name);
	}
	error_describe(err, true, "this report has no table \"%s\"", report->table);
	return error_remedy(err, -EINVAL, "It has: %s.", buffer_text(&names));
}

int report_print(struct report *report, struct error *err)
{
	FILE *stream = report->terminal.stream;
	size_t first = 0;

	if (report->show_sql) {
		fputs(buffer_text(&report->queries), stream);
		return 0;
	}

	int rc = choose_table(report, &first, err);
	size_t count = report->table || report->format == FORMAT_CSV ? 1 : report->tables.count;
	struct table **tables = report->tables.items + first;

	if (rc < 0)
		return rc;
	if (report->format == FORMAT_JSON) {
		output_json_report(stream, (const struct table *const *)tables, count,
				   (const char *const *)report->warnings.items,
				   report->warnings.count);
		return 0;
	}
	report_print_warnings(report);
	for (size_t i = 0; i < count; i++) {
		fputs(i ? "\n" : "", stream);
		output_table(&report->terminal, report->format, tables[i]);
	}
	return 0;
}
