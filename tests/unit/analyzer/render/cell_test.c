#include <math.h>

#include "analyzer/render/cell.h"
#include "common/base/array.h"
#include "common/base/cleanup.h"
#include "tests/unit/suite.h"

static void assert_display(struct cell cell, enum unit unit, const char *expected)
{
	AUTO(buffer) struct buffer out = { 0 };

	cell_add_display(&out, cell, unit);
	ASSERT_TEXT(buffer_text(&out), expected);
}

static void each_unit_has_its_form(void)
{
	assert_display(cell_integer(1234567), UNIT_PLAIN, "1234567");
	assert_display(cell_integer(1234567), UNIT_COUNT, "1,234,567");
	assert_display(cell_real(3120000.2), UNIT_DURATION, "3.12ms");
	assert_display(cell_integer(1250000000), UNIT_TIME, "1.250000s");
	assert_display(cell_integer(512), UNIT_SIZE, "512 B");
	assert_display(cell_integer(27), UNIT_PERCENT, "27.0%");
	assert_display(cell_real(0.27), UNIT_SHARE, "27.0%");
	assert_display(cell_real(1.519), UNIT_RATIO, "1.52x");
	assert_display(cell_integer(2), UNIT_DECIMAL, "2.00");
}

static void a_small_share_is_not_shown_as_none(void)
{
	assert_display(cell_real(0.0001), UNIT_SHARE, "<0.1%");
	assert_display(cell_real(0), UNIT_SHARE, "0.0%");
}

static void what_is_no_number_ignores_the_unit(void)
{
	assert_display(cell_real(INFINITY), UNIT_DURATION, "-");
	assert_display(cell_text(NULL), UNIT_COUNT, "-");
	assert_display(cell_text("a\n"), UNIT_COUNT, "a\\n");
	assert_display(cell_blob((struct slice){ "\0\xfe", 2 }), UNIT_COUNT, "00fe");
}

static void a_real_has_the_fewest_digits_that_read_back(void)
{
	assert_display(cell_real(0.1), UNIT_PLAIN, "0.1");
	assert_display(cell_real(0.1 + 0.2), UNIT_PLAIN, "0.30000000000000004");
	assert_display(cell_real(3), UNIT_PLAIN, "3.0");
	assert_display(cell_real(1e30), UNIT_PLAIN, "1e+30");
}

static void a_real_is_rounded_and_clamped_to_an_integer(void)
{
	ASSERT_INT(cell_as_integer(cell_real(2.5)), 3);
	ASSERT_INT(cell_as_integer(cell_real(1e30)), INT64_MAX);
	ASSERT_INT(cell_as_integer(cell_real(-1e30)), INT64_MIN);
	ASSERT_INT(cell_as_integer(cell_text("7")), 0);
}

static void cells_are_ordered_as_in_sql(void)
{
	const struct cell ascending[] = { cell_null(),
					  cell_integer(-1),
					  cell_real(0.5),
					  cell_integer(INT64_MAX - 1),
					  cell_integer(INT64_MAX),
					  cell_text(""),
					  cell_text("a"),
					  cell_text("ab"),
					  cell_text("b"),
					  cell_blob(slice_of("a")) };

	for (size_t i = 0; i < LENGTH_OF(ascending); i++)
		for (size_t j = 0; j < LENGTH_OF(ascending); j++)
			ASSERT_INT(cell_compare(ascending[i], ascending[j]), (i > j) - (i < j));
}

SUITE("cell", TEST(each_unit_has_its_form), TEST(a_small_share_is_not_shown_as_none),
      TEST(what_is_no_number_ignores_the_unit), TEST(a_real_has_the_fewest_digits_that_read_back),
      TEST(a_real_is_rounded_and_clamped_to_an_integer), TEST(cells_are_ordered_as_in_sql));
