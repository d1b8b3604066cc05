#include "analyzer/ingest/text/pattern.h"
#include "tests/unit/common/bytes.h"

static void numbers_are_decimal_or_hexadecimal_and_bounded(void)
{
	union capture c[PATTERN_MAX_CAPTURES];

	CU_ASSERT_FATAL(
		pattern_match(slice_of("-12 0x1F ff 18446744073709551615"), "%d %d %x %d", c));
	ASSERT_INT(c[0].number, -12);
	ASSERT_INT(c[1].number, 31);
	ASSERT_INT(c[2].number, 255);
	ASSERT_INT(c[3].number, -1);
	CU_ASSERT_FALSE(pattern_match(slice_of("18446744073709551616"), "%d", c));
	CU_ASSERT_FALSE(pattern_match(slice_of("-"), "%d", c));
}

static void a_name_may_look_like_the_next_field(void)
{
	struct slice text = slice_of("comm=a pid=1 b pid=2");
	union capture c[PATTERN_MAX_CAPTURES];

	CU_ASSERT_FATAL(pattern_match(text, "comm=%s pid=%d", c));
	ASSERT_SLICE(c[0].text, "a");
	CU_ASSERT_FATAL(pattern_match(text, "comm=%l pid=%d", c));
	ASSERT_SLICE(c[0].text, "a pid=1 b");
	ASSERT_INT(c[1].number, 2);
}

static void matches_start_and_end_between_words(void)
{
	union capture number;

	CU_ASSERT_FALSE(pattern_match(slice_of("pid=1x"), "pid=%d", &number));
	CU_ASSERT_FATAL(pattern_find(slice_of("old_pid=1 pid=2 new=3"), "pid=%d", &number));
	ASSERT_INT(number.number, 2);
}

SUITE("text_pattern", TEST(numbers_are_decimal_or_hexadecimal_and_bounded),
      TEST(a_name_may_look_like_the_next_field), TEST(matches_start_and_end_between_words));
