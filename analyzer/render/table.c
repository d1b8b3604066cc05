#include "analyzer/render/table.h"

#include <assert.h>
#include <ctype.h>
#include <strings.h>

#include "common/base/text.h"

static bool has_bytes(struct cell cell)
{
	return cell.type == CELL_TEXT || cell.type == CELL_BLOB;
}

static struct cell copy_cell(struct cell cell)
{
	if (has_bytes(cell))
		cell.bytes.data = mem_copy(cell.bytes.size ? cell.bytes.data : "", cell.bytes.size);
	return cell;
}

static void free_cell(struct cell cell)
{
	if (has_bytes(cell))
		free((char *)cell.bytes.data);
}

struct table *table_new(const char *name, const struct column *columns)
{
	struct table *table = mem_new(1, sizeof(*table));

	table->name = mem_string(name);
	for (; columns && columns->name; columns++)
		table_add_column(table, *columns);
	return table;
}

void table_free(struct table *table)
{
	if (!table)
		return;
	table_limit(table, 0);
	ARRAY_EACH(column, table->columns)
		free((char *)column->name);
	free(table->columns.items);
	free(table->rows.items);
	free(table->name);
	free(table);
}

struct column *table_add_column(struct table *table, struct column column)
{
	struct column *added = ARRAY_PUSH(table->columns);

	*added = column;
	added->name = mem_string(column.name);
	ARRAY_EACH(row, table->rows) {
		*row = mem_resize(*row, table->columns.count, sizeof(**row));
		(*row)[table->columns.count - 1] = cell_null();
	}
	return added;
}

struct column *table_column(const struct table *table, const char *name)
{
	ARRAY_EACH(column, table->columns)
		if (strcmp(column->name, name) == 0)
			return column;
	return NULL;
}

size_t table_add_row(struct table *table, const struct cell *cells)
{
	struct cell *row = mem_new(table->columns.count, sizeof(*row));

	for (size_t i = 0; cells && i < table->columns.count; i++)
		row[i] = copy_cell(cells[i]);
	*ARRAY_PUSH(table->rows) = row;
	return table->rows.count - 1;
}

static struct cell *cell_at(const struct table *table, size_t row, const char *name)
{
	const struct column *column = table_column(table, name);

	assert(column && row < table->rows.count);
	return &table->rows.items[row][column - table->columns.items];
}

struct cell table_get(const struct table *table, size_t row, const char *column)
{
	return *cell_at(table, row, column);
}

void table_set(struct table *table, size_t row, const char *column, struct cell cell)
{
	struct cell *place = cell_at(table, row, column);
	struct cell old = *place;

	*place = copy_cell(cell);
	free_cell(old);
}

int64_t table_integer(const struct table *table, size_t row, const char *column)
{
	return cell_as_integer(table_get(table, row, column));
}

double table_real(const struct table *table, size_t row, const char *column)
{
	return cell_as_real(table_get(table, row, column));
}

const char *table_text(const struct table *table, size_t row, const char *column)
{
	return cell_as_text(table_get(table, row, column));
}

void table_limit(struct table *table, size_t count)
{
	for (; table->rows.count > count; table->omitted++) {
		struct cell *row = table->rows.items[--table->rows.count];

		for (size_t i = 0; i < table->columns.count; i++)
			free_cell(row[i]);
		free(row);
	}
}

static struct slice name_without_unit(const struct column *column)
{
	struct slice name = slice_of(column->name);

	if (name.size > 3 && strcmp(name.data + name.size - 3, "_ns") == 0)
		name.size -= 3;
	return name;
}

void column_add_heading(struct buffer *out, const struct column *column)
{
	size_t start = out->size;

	text_add_printable(out,
			   column->heading ? slice_of(column->heading) : name_without_unit(column));
	for (size_t i = start; !column->heading && i < out->size; i++)
		if (isascii(out->data[i]))
			out->data[i] = (char)toupper(out->data[i]);
}

static bool same_word(struct slice a, struct slice b)
{
	return a.size && a.size == b.size && strncasecmp(a.data, b.data, a.size) == 0;
}

struct order {
	struct cell *const *rows;
	size_t column;
	int direction; /* 1 or -1 */
};

static const struct column *find_sort_column(const struct table *table, struct slice word)
{
	/* Text may show a value in a column of its own; the machine's column is the one to sort. */
	for (int text_too = 0; text_too <= 1; text_too++)
		ARRAY_EACH(column, table->columns)
			if ((text_too || column->audience != AUDIENCE_TEXT) &&
			    (same_word(word, slice_of(column->name)) ||
			     same_word(word, name_without_unit(column)) ||
			     same_word(word, slice_of(column->heading))))
				return column;
	return NULL;
}

static bool parse_order(const struct table *table, const char *key, struct order *order)
{
	struct slice word = { key, strcspn(key, ":") };
	const struct column *column = find_sort_column(table, word);
	const char *suffix = key + word.size;

	if (!column)
		return false;
	order->rows = table->rows.items;
	order->column = column - table->columns.items;
	if (!*suffix) {
		order->direction = column->unit == UNIT_PLAIN || column->unit == UNIT_TIME ? 1 : -1;
		return true;
	}
	order->direction = strcasecmp(suffix, ":asc") == 0 ? 1 : -1;
	return order->direction > 0 || strcasecmp(suffix, ":desc") == 0;
}

bool table_can_sort(const struct table *table, const char *key)
{
	struct order order;

	return parse_order(table, key, &order);
}

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct order *order = context;
	size_t i = *(const size_t *)left, j = *(const size_t *)right;
	struct cell a = order->rows[i][order->column], b = order->rows[j][order->column];
	int result = COMPARE(a.type == CELL_NULL, b.type == CELL_NULL);

	if (!result)
		result = order->direction * cell_compare(a, b);
	return result ? result : COMPARE(i, j);
}

static int refuse_key(const struct table *table, const char *key, struct error *err)
{
	AUTO(buffer) struct buffer names = { 0 };
	int rc = error_misuse(err, "cannot sort by \"%s\"", key);

	ARRAY_EACH(column, table->columns)
		if (column->audience != AUDIENCE_TEXT)
			buffer_printf(&names, "%s%s", names.size ? ", " : "", column->name);
	return error_remedy(err, rc, "give COLUMN, COLUMN:asc or COLUMN:desc; the columns are %s",
			    buffer_text(&names));
}

int table_sort(struct table *table, const char *key, struct error *err)
{
	size_t count = table->rows.count;
	struct order order;

	if (!parse_order(table, key, &order))
		return refuse_key(table, key, err);
	if (!count)
		return 0;
	AUTO(mem) size_t *places = mem_new(count, sizeof(*places));
	AUTO(mem) struct cell **unsorted = mem_copy(order.rows, count * sizeof(*unsorted));

	for (size_t i = 0; i < count; i++)
		places[i] = i;
	qsort_r(places, count, sizeof(*places), compare_rows, &order);
	for (size_t i = 0; i < count; i++)
		table->rows.items[i] = unsorted[places[i]];
	return 0;
}
