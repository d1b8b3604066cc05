/*
 * A table as aligned text. One that is too wide is narrowed in three steps: the columns that may
 * shrink are cut down to a readable width, expendable columns are left out, and the first kind are
 * cut further. Numbers are never cut.
 */
#include "analyzer/render/layout.h"
#include "analyzer/render/output.h"
#include "common/base/units.h"

#define GUTTER 2
#define READABLE_WIDTH 24
#define LEAST_WIDTH 8

struct column_layout {
	const struct column *column;
	size_t width;
	bool shown, numeric;
};

/* A NULL `cell` is the heading. */
static struct slice format_cell(struct buffer *scratch, const struct column *column,
				const struct cell *cell)
{
	buffer_truncate(scratch, 0);
	if (!cell)
		column_add_heading(scratch, column);
	else if (cell->type == CELL_NULL && column->null_text)
		buffer_add_text(scratch, column->null_text);
	else
		cell_add_display(scratch, *cell, column->unit);
	return buffer_slice(scratch);
}

static struct column_layout measure_column(const struct table *table, size_t index)
{
	AUTO(buffer) struct buffer scratch = { 0 };
	const struct column *column = &table->columns.items[index];
	struct column_layout layout = { .column = column, .numeric = column->unit != UNIT_PLAIN };

	if (column->audience == AUDIENCE_MACHINE)
		return layout;
	layout.shown = !column->hide_if_empty;
	layout.width = layout_width(format_cell(&scratch, column, NULL));
	ARRAY_EACH(row, table->rows) {
		const struct cell *cell = &(*row)[index];
		size_t width = layout_width(format_cell(&scratch, column, cell));

		layout.width = MAX(layout.width, width);
		layout.numeric |= cell_is_number(*cell);
		layout.shown |= cell->type != CELL_NULL && width;
	}
	return layout;
}

/* Returns a layout for each column, and then one with a NULL column. */
static struct column_layout *measure(const struct table *table)
{
	struct column_layout *layouts = mem_new(table->columns.count + 1, sizeof(*layouts));

	for (size_t i = 0; i < table->columns.count; i++)
		layouts[i] = measure_column(table, i);
	return layouts;
}

static size_t capped_width(const struct column_layout *layout, size_t cap)
{
	return layout->column->shrinks && !layout->numeric ? MIN(layout->width, cap)
							   : layout->width;
}

static size_t total_width(const struct column_layout *layouts, size_t cap)
{
	size_t total = 0;

	for (; layouts->column; layouts++)
		if (layouts->shown)
			total += capped_width(layouts, cap) + GUTTER;
	return total ? total - GUTTER : 0;
}

static bool drop_a_column(struct column_layout *layouts)
{
	struct column_layout *least = NULL;

	for (; layouts->column; layouts++)
		if (layouts->shown &&
		    layouts->column->expendable >= (least ? least->column->expendable : 1))
			least = layouts;
	if (least)
		least->shown = false;
	return least;
}

static void fit(struct column_layout *layouts, size_t width)
{
	size_t cap = width;

	while (total_width(layouts, READABLE_WIDTH) > width && drop_a_column(layouts))
		;
	while (cap > LEAST_WIDTH && total_width(layouts, cap) > width)
		cap--;
	for (; layouts->column; layouts++)
		layouts->width = capped_width(layouts, cap);
}

/* NULL `cells` give the headings. */
static void print_row(const struct terminal *terminal, const struct column_layout *layouts,
		      const struct cell *cells)
{
	AUTO(buffer) struct buffer line = { 0 };
	AUTO(buffer) struct buffer scratch = { 0 };
	size_t pending_spaces = 0; /* written only if text follows */

	for (size_t i = 0; layouts[i].column; i++) {
		if (!layouts[i].shown)
			continue;
		struct slice text =
			format_cell(&scratch, layouts[i].column, cells ? &cells[i] : NULL);
		size_t used = layouts[i].numeric ? layouts[i].width - layout_width(text) : 0;

		pending_spaces += used;
		if (text.size) {
			layout_add_spaces(&line, pending_spaces);
			pending_spaces = 0;
			used += layout_add_cut(&line, terminal, text, layouts[i].width);
		}
		pending_spaces += layouts[i].width - used + GUTTER;
	}
	fprintf(terminal->stream, "%s%s%s\n", cells ? "" : terminal_style(terminal, STYLE_BOLD),
		buffer_text(&line), cells ? "" : terminal_style(terminal, STYLE_PLAIN));
}

void output_text(const struct terminal *terminal, const struct table *table)
{
	AUTO(mem) struct column_layout *layouts = measure(table);

	if (terminal->width)
		fit(layouts, terminal->width);
	if (table->title)
		layout_print_wrapped(terminal, 0, table->title);
	print_row(terminal, layouts, NULL);
	ARRAY_EACH(row, table->rows)
		print_row(terminal, layouts, *row);
	if (table->omitted)
		fprintf(terminal->stream, "%s... and %s more%s\n",
			terminal_style(terminal, STYLE_DIM),
			units_count((int64_t)table->omitted).text,
			terminal_style(terminal, STYLE_PLAIN));
}

size_t output_text_width(const struct table *table)
{
	AUTO(mem) struct column_layout *layouts = measure(table);

	return total_width(layouts, SIZE_MAX);
}
