/* The machine formats. Text is in output_text.c. */
#include "analyzer/render/output.h"

#include "common/base/text.h"

#define JSON_REPORT_VERSION 1

int format_parse(const char *name, enum format *out, struct error *err)
{
	if (!name || strcmp(name, "text") == 0)
		*out = FORMAT_TEXT;
	else if (strcmp(name, "csv") == 0)
		*out = FORMAT_CSV;
	else if (strcmp(name, "json") == 0)
		*out = FORMAT_JSON;
	else
		return error_misuse(err, "--format takes text, csv or json, not \"%s\"", name);
	return 0;
}

/* Spreadsheets skip blanks before a formula. "-5" is a number to them, and harmless. */
static bool is_formula(const char *text)
{
	if (*text == '\t' || *text == '\r')
		return true;
	text += strspn(text, " \t\r\n");
	if (*text == '-' && text[1] && !text[1 + strspn(text + 1, "0123456789.")])
		return false;
	return *text && strchr("=+-@", *text);
}

static void add_csv_text(struct row_writer *writer, struct slice raw)
{
	buffer_truncate(&writer->field, 0);
	(writer->to_terminal ? text_add_printable : text_add_utf8)(&writer->field, raw);
	const char *text = buffer_text(&writer->field);
	/* Some spreadsheets also split at semicolons and tabs, which could bare a formula. */
	bool quoted = !*text || strpbrk(text, "\",;\t\r\n");

	if (quoted)
		buffer_add_char(&writer->line, '"');
	if (is_formula(text))
		buffer_add_char(&writer->line, '\'');
	for (const char *quote; (quote = strchr(text, '"')); text = quote + 1) {
		buffer_add(&writer->line, text, quote - text);
		buffer_add_text(&writer->line, "\"\"");
	}
	buffer_add_text(&writer->line, text);
	if (quoted)
		buffer_add_char(&writer->line, '"');
}

static void add_json_value(struct buffer *out, struct cell cell, enum unit unit)
{
	if (cell.type == CELL_TEXT) {
		text_add_json(out, cell.bytes);
	} else if (cell.type == CELL_BLOB) {
		buffer_add_char(out, '"');
		cell_add_exact(out, cell, unit);
		buffer_add_char(out, '"');
	} else if (cell_is_number(cell)) {
		cell_add_exact(out, cell, unit);
	} else {
		buffer_add_text(out, "null");
	}
}

/* NULL `cells` give the columns' names. */
static void add_fields(struct row_writer *writer, const struct cell *cells)
{
	const char *separator = "";

	for (size_t i = 0; i < writer->shape->columns.count; i++) {
		const struct column *column = &writer->shape->columns.items[i];
		struct cell cell = cells ? cells[i] : cell_text(column->name);

		if (column->audience == AUDIENCE_TEXT)
			continue;
		buffer_add_text(&writer->line, separator);
		separator = writer->format == FORMAT_JSON ? ", " : ",";
		if (writer->format == FORMAT_JSON) {
			buffer_add(&writer->line, writer->keys[i].data, writer->keys[i].size);
			add_json_value(&writer->line, cell, column->unit);
		} else if (cell.type == CELL_TEXT) {
			add_csv_text(writer, cell.bytes);
		} else {
			cell_add_exact(&writer->line, cell, column->unit);
		}
	}
}

static void flush_line(struct row_writer *writer, const char *end)
{
	buffer_add_text(&writer->line, end);
	fwrite(buffer_text(&writer->line), 1, writer->line.size, writer->stream);
	buffer_truncate(&writer->line, 0);
}

/* A join can give two columns one name, and a JSON parser would keep only the last: "id:1". */
static void make_key(struct buffer *key, const struct table *shape, size_t index)
{
	const char *name = shape->columns.items[index].name;
	size_t repeats = 0;

	for (size_t i = 0; i < index; i++)
		repeats += shape->columns.items[i].audience != AUDIENCE_TEXT &&
			   strcmp(shape->columns.items[i].name, name) == 0;
	AUTO(mem) char *unique = repeats ? mem_printf("%s:%zu", name, repeats) : mem_string(name);

	text_add_json(key, slice_of(unique));
	buffer_add_text(key, ": ");
}

void row_writer_begin(struct row_writer *writer, FILE *stream, enum format format,
		      const struct table *shape)
{
	*writer = (struct row_writer){ .stream = stream,
				       .format = format,
				       .to_terminal = isatty(fileno(stream)),
				       .shape = shape };
	if (format == FORMAT_JSON) {
		writer->keys = mem_new(shape->columns.count, sizeof(*writer->keys));
		for (size_t i = 0; i < shape->columns.count; i++)
			make_key(&writer->keys[i], shape, i);
	} else {
		add_fields(writer, NULL);
		flush_line(writer, "\n");
	}
}

void row_writer_add(struct row_writer *writer, const struct cell *cells)
{
	bool json = writer->format == FORMAT_JSON;

	if (json)
		buffer_add_text(&writer->line, writer->rows ? ",\n  {" : "[\n  {");
	add_fields(writer, cells);
	flush_line(writer, json ? "}" : "\n");
	writer->rows++;
}

static void close_array(struct row_writer *writer)
{
	flush_line(writer, writer->rows ? "\n]" : "[]");
}

void row_writer_end(struct row_writer *writer)
{
	if (writer->format != FORMAT_JSON)
		return;
	close_array(writer);
	flush_line(writer, "\n");
}

void row_writer_cleanup(struct row_writer *writer)
{
	for (size_t i = 0; writer->keys && i < writer->shape->columns.count; i++)
		buffer_cleanup(&writer->keys[i]);
	free(MOVE(writer->keys));
	buffer_cleanup(&writer->line);
	buffer_cleanup(&writer->field);
}

static void write_rows(struct row_writer *writer, FILE *stream, enum format format,
		       const struct table *table)
{
	row_writer_begin(writer, stream, format, table);
	ARRAY_EACH(row, table->rows)
		row_writer_add(writer, *row);
}

void output_table(const struct terminal *terminal, enum format format, const struct table *table)
{
	AUTO(row_writer) struct row_writer writer = { 0 };

	if (format == FORMAT_TEXT) {
		output_text(terminal, table);
		return;
	}
	write_rows(&writer, terminal->stream, format, table);
	row_writer_end(&writer);
}

static void print_json_text(FILE *stream, const char *before, const char *text)
{
	AUTO(buffer) struct buffer quoted = { 0 };

	text_add_json(&quoted, slice_of(text));
	fprintf(stream, "%s%s", before, buffer_text(&quoted));
}

void output_json_report(FILE *stream, const struct table *const *tables, size_t table_count,
			const char *const *warnings, size_t warning_count)
{
	fprintf(stream, "{\"version\": %d, \"warnings\": [", JSON_REPORT_VERSION);
	for (size_t i = 0; i < warning_count; i++)
		print_json_text(stream, i ? ", " : "", warnings[i]);
	fputs("], \"tables\": {", stream);
	for (size_t i = 0; i < table_count; i++) {
		AUTO(row_writer) struct row_writer writer = { 0 };

		print_json_text(stream, i ? ",\n" : "\n", tables[i]->name);
		fputs(": ", stream);
		write_rows(&writer, stream, FORMAT_JSON, tables[i]);
		close_array(&writer);
	}
	fputs("}}\n", stream);
}

void output_json_object(FILE *stream, const struct table *table, size_t row)
{
	AUTO(row_writer) struct row_writer writer = { 0 };

	row_writer_begin(&writer, stream, FORMAT_JSON, table);
	buffer_add_char(&writer.line, '{');
	add_fields(&writer, table->rows.items[row]);
	flush_line(&writer, "}\n");
}
