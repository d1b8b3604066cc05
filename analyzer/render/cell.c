#include "analyzer/render/cell.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "common/base/array.h"
#include "common/base/text.h"
#include "common/base/units.h"

struct cell cell_null(void)
{
	return (struct cell){ .type = CELL_NULL };
}

struct cell cell_integer(int64_t integer)
{
	return (struct cell){ .type = CELL_INTEGER, .integer = integer };
}

struct cell cell_real(double real)
{
	return isfinite(real) ? (struct cell){ .type = CELL_REAL, .real = real } : cell_null();
}

struct cell cell_text(const char *text)
{
	return text ? cell_slice(slice_of(text)) : cell_null();
}

struct cell cell_slice(struct slice text)
{
	return (struct cell){ .type = CELL_TEXT, .bytes = text };
}

struct cell cell_blob(struct slice bytes)
{
	return (struct cell){ .type = CELL_BLOB, .bytes = bytes };
}

bool cell_is_number(struct cell cell)
{
	return cell.type == CELL_INTEGER || (cell.type == CELL_REAL && isfinite(cell.real));
}

int64_t cell_as_integer(struct cell cell)
{
	if (!cell_is_number(cell))
		return 0;
	if (cell.type == CELL_INTEGER)
		return cell.integer;
	if (fabs(cell.real) >= 0x1p63)
		return cell.real < 0 ? INT64_MIN : INT64_MAX;
	return llround(cell.real);
}

double cell_as_real(struct cell cell)
{
	if (!cell_is_number(cell))
		return 0;
	return cell.type == CELL_REAL ? cell.real : (double)cell.integer;
}

const char *cell_as_text(struct cell cell)
{
	return cell.type == CELL_TEXT ? cell.bytes.data : "";
}

int cell_compare(struct cell a, struct cell b)
{
	if (a.type == CELL_INTEGER && b.type == CELL_INTEGER)
		return COMPARE(a.integer, b.integer);
	if (cell_is_number(a) && cell_is_number(b))
		return COMPARE(cell_as_real(a), cell_as_real(b));
	if (a.type != b.type || a.type < CELL_TEXT)
		return COMPARE(a.type, b.type);
	size_t shared = MIN(a.bytes.size, b.bytes.size);
	int order = shared ? memcmp(a.bytes.data, b.bytes.data, shared) : 0;

	return order ? COMPARE(order, 0) : COMPARE(a.bytes.size, b.bytes.size);
}

/* Several times as fast as printf(), which matters for a result of millions of rows. */
static void add_integer(struct buffer *out, int64_t integer)
{
	char digits[20];
	size_t at = sizeof(digits);
	uint64_t rest = integer < 0 ? -(uint64_t)integer : (uint64_t)integer;

	do {
		digits[--at] = (char)('0' + rest % 10);
		rest /= 10;
	} while (rest);
	if (integer < 0)
		digits[--at] = '-';
	buffer_add(out, digits + at, sizeof(digits) - at);
}

/* The fewest digits that read back as the same number, and still as a real. */
static void add_real(struct buffer *out, double real)
{
	char text[32];

	for (int digits = 15; digits <= 17; digits++) {
		snprintf(text, sizeof(text), "%.*g", digits, real);
		if (strtod(text, NULL) == real)
			break;
	}
	buffer_add_text(out, text);
	if (!strpbrk(text, ".e"))
		buffer_add_text(out, ".0");
}

void cell_add_exact(struct buffer *out, struct cell cell, enum unit unit)
{
	if (cell.type == CELL_BLOB)
		for (size_t i = 0; i < cell.bytes.size; i++)
			buffer_printf(out, "%02x", (unsigned char)cell.bytes.data[i]);
	else if (!cell_is_number(cell))
		return;
	else if (cell.type == CELL_INTEGER || unit == UNIT_DURATION || unit == UNIT_TIME)
		add_integer(out, cell_as_integer(cell));
	else
		add_real(out, cell.real);
}

/* A small share that is above zero must not be shown as 0.0%. */
static void add_percent(struct buffer *out, double percent)
{
	if (percent > 0 && percent < 0.05)
		buffer_add_text(out, "<0.1%");
	else
		buffer_printf(out, "%.1f%%", percent);
}

static void add_number(struct buffer *out, struct cell cell, enum unit unit)
{
	double real = cell_as_real(cell);

	switch (unit) {
	case UNIT_PLAIN:
		cell_add_exact(out, cell, unit);
		break;
	case UNIT_COUNT:
		buffer_add_text(out, units_count(cell_as_integer(cell)).text);
		break;
	case UNIT_DURATION:
		buffer_add_text(out, units_duration(cell_as_integer(cell)).text);
		break;
	case UNIT_TIME:
		buffer_printf(out, "%.6fs", real / NS_PER_S);
		break;
	case UNIT_SIZE:
		buffer_add_text(out, units_size(cell_as_integer(cell)).text);
		break;
	case UNIT_PERCENT:
	case UNIT_SHARE:
		add_percent(out, unit == UNIT_SHARE ? real * 100 : real);
		break;
	case UNIT_RATIO:
	case UNIT_DECIMAL:
		buffer_printf(out, "%.2f%s", real, unit == UNIT_RATIO ? "x" : "");
		break;
	}
}

void cell_add_display(struct buffer *out, struct cell cell, enum unit unit)
{
	if (cell_is_number(cell))
		add_number(out, cell, unit);
	else if (cell.type == CELL_TEXT)
		text_add_printable(out, cell.bytes);
	else if (cell.type == CELL_BLOB)
		cell_add_exact(out, cell, unit);
	else
		buffer_add_char(out, '-');
}
