/*
 * A table as aligned text. One that is too wide gives way in three steps: the columns that may
 * shrink are cut down to a readable width, expendable columns are left out, and the first kind are
 * cut further. Numbers are never cut.
 */
#include "analyzer/render/layout.h"
#include "analyzer/render/output.h"
#include "common/base/units.h"

#define GUTTER 2
#define READABLE_WIDTH 24
#define LEAST_WIDTH 8

/* The place of one column. */
struct slot {
	const struct column *column;
	size_t width;
	bool shown, numeric;
};

/* A NULL `cell` is the heading. */
static struct slice spell(struct buffer *scratch, const struct column *column,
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

static struct slot measure_column(const struct table *table, size_t index)
{
	AUTO(buffer) struct buffer scratch = { 0 };
	const struct column *column = &table->columns.items[index];
	struct slot slot = { .column = column, .numeric = column->unit != UNIT_PLAIN };

	if (column->audience == AUDIENCE_MACHINE)
		return slot;
	slot.shown = !column->hide_if_empty;
	slot.width = layout_width(spell(&scratch, column, NULL));
	ARRAY_EACH(row, table->rows) {
		const struct cell *cell = &(*row)[index];
		size_t width = layout_width(spell(&scratch, column, cell));

		slot.width = MAX(slot.width, width);
		slot.numeric |= cell_is_number(*cell);
		slot.shown |= cell->type != CELL_NULL && width;
	}
	return slot;
}

/* Ended by a slot with no column. */
static struct slot *measure(const struct table *table)
{
	struct slot *slots = mem_new(table->columns.count + 1, sizeof(*slots));

	for (size_t i = 0; i < table->columns.count; i++)
		slots[i] = measure_column(table, i);
	return slots;
}

static size_t capped_width(const struct slot *slot, size_t cap)
{
	return slot->column->shrinks && !slot->numeric ? MIN(slot->width, cap) : slot->width;
}

static size_t total_width(const struct slot *slots, size_t cap)
{
	size_t total = 0;

	for (; slots->column; slots++)
		if (slots->shown)
			total += capped_width(slots, cap) + GUTTER;
	return total ? total - GUTTER : 0;
}

static bool drop_a_column(struct slot *slots)
{
	struct slot *least = NULL;

	for (; slots->column; slots++)
		if (slots->shown &&
		    slots->column->expendable >= (least ? least->column->expendable : 1))
			least = slots;
	if (least)
		least->shown = false;
	return least;
}

static void fit(struct slot *slots, size_t width)
{
	size_t cap = width;

	while (total_width(slots, READABLE_WIDTH) > width && drop_a_column(slots))
		;
	while (cap > LEAST_WIDTH && total_width(slots, cap) > width)
		cap--;
	for (; slots->column; slots++)
		slots->width = capped_width(slots, cap);
}

/* NULL `cells` give the headings. */
static void print_row(const struct terminal *terminal, const struct slot *slots,
		      const struct cell *cells)
{
	AUTO(buffer) struct buffer line = { 0 };
	AUTO(buffer) struct buffer scratch = { 0 };
	size_t owed = 0; /* spaces, written only if something follows */

	for (size_t i = 0; slots[i].column; i++) {
		if (!slots[i].shown)
			continue;
		struct slice text = spell(&scratch, slots[i].column, cells ? &cells[i] : NULL);
		size_t used = slots[i].numeric ? slots[i].width - layout_width(text) : 0;

		owed += used;
		if (text.size) {
			layout_add_spaces(&line, owed);
			owed = 0;
			used += layout_add_cut(&line, terminal, text, slots[i].width);
		}
		owed += slots[i].width - used + GUTTER;
	}
	fprintf(terminal->stream, "%s%s%s\n", cells ? "" : terminal_style(terminal, STYLE_BOLD),
		buffer_text(&line), cells ? "" : terminal_style(terminal, STYLE_PLAIN));
}

void output_text(const struct terminal *terminal, const struct table *table)
{
	AUTO(mem) struct slot *slots = measure(table);

	if (terminal->width)
		fit(slots, terminal->width);
	if (table->title)
		layout_print_wrapped(terminal, 0, table->title);
	print_row(terminal, slots, NULL);
	ARRAY_EACH(row, table->rows)
		print_row(terminal, slots, *row);
	if (table->omitted)
		fprintf(terminal->stream, "%s... and %s more%s\n",
			terminal_style(terminal, STYLE_DIM),
			units_count((int64_t)table->omitted).text,
			terminal_style(terminal, STYLE_PLAIN));
}

size_t output_text_width(const struct table *table)
{
	AUTO(mem) struct slot *slots = measure(table);

	return total_width(slots, SIZE_MAX);
}
