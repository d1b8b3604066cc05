#include "common/base/buffer.h"

#include <inttypes.h>

#include "tests/unit/common/bytes.h"

static void formatted_text_of_any_length_is_whole(void)
{
	for (int width = 1; width < 200; width++) {
		AUTO(buffer) struct buffer out = { 0 };

		buffer_add_char(&out, '>');
		buffer_printf(&out, "%*s", width, "x");
		ASSERT_INT(out.size, 1 + width);
		ASSERT_TEXT(out.data + width, "x");
	}
}

static void integers_are_written_as_printf_writes_them(void)
{
	const int64_t values[] = { 0, -1, 9, 10, INT64_MAX, INT64_MIN };

	for (size_t i = 0; i < LENGTH_OF(values); i++) {
		AUTO(buffer) struct buffer out = { 0 };
		char expected[32];

		snprintf(expected, sizeof(expected), "%" PRId64, values[i]);
		buffer_add_integer(&out, values[i]);
		ASSERT_TEXT(out.data, expected);
	}
}

static void truncating_never_grows_and_taking_empties(void)
{
	struct buffer out = { 0 };
	AUTO(mem) char *nothing = buffer_take(&out);

	ASSERT_TEXT(nothing, "");
	buffer_add_text(&out, "abcdef");
	buffer_truncate(&out, 3);
	buffer_truncate(&out, 5);

	AUTO(mem) char *text = buffer_take(&out);

	ASSERT_TEXT(text, "abc");
	ASSERT_SLICE(buffer_slice(&out), "");
}

SUITE("buffer", TEST(formatted_text_of_any_length_is_whole),
      TEST(integers_are_written_as_printf_writes_them),
      TEST(truncating_never_grows_and_taking_empties));
