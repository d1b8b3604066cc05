#include "common/base/text.h"
#include "tests/unit/common/bytes.h"

static void hostile_text_is_escaped_for_each_output(void)
{
	struct slice name = slice_of("a\"\n\033[2J<\xc3\xa9\xe2\x82");
	AUTO(buffer) struct buffer stored = { 0 };
	AUTO(buffer) struct buffer shown = { 0 };
	AUTO(buffer) struct buffer json = { 0 };

	text_add_utf8(&stored, name);
	text_add_printable(&shown, name);
	text_add_json(&json, name);
	ASSERT_TEXT(stored.data, "a\"\n\033[2J<é\uFFFD\uFFFD");
	ASSERT_TEXT(shown.data, "a\"\\n\\x1b[2J<é\\xe2\\x82");
	ASSERT_TEXT(json.data, "\"a\\\"\\u000a\\u001b[2J\\u003cé\uFFFD\uFFFD\"");
}

static void a_stray_byte_is_replaced_at_any_place_in_a_long_text(void)
{
	static const char strays[] = { '\0', '\x80', '\xff' };

	for (int i = 0; i < 20 * (int)LENGTH_OF(strays); i++) {
		char text[] = "\x01\x7f-abcdefghijklmnopq";
		int at = i / (int)LENGTH_OF(strays);
		AUTO(buffer) struct buffer stored = { 0 };
		AUTO(buffer) struct buffer expected = { 0 };

		buffer_printf(&expected, "%.*s\uFFFD%s", at, text, text + at + 1);
		text[at] = strays[i % LENGTH_OF(strays)];
		text_add_utf8(&stored, (struct slice){ text, sizeof(text) - 1 });
		ASSERT_TEXT(stored.data, expected.data);
	}
}

static void only_the_shortest_form_of_a_character_is_utf8(void)
{
	CU_ASSERT(text_is_utf8(slice_of("a\xc2\x80\xe2\x82\xac\xf4\x8f\xbf\xbf")));
	CU_ASSERT_FALSE(text_is_utf8(slice_of("\xc0\xaf")));	     /* an overlong "/" */
	CU_ASSERT_FALSE(text_is_utf8(slice_of("\xed\xa0\x80")));     /* a surrogate */
	CU_ASSERT_FALSE(text_is_utf8(slice_of("\xf4\x90\x80\x80"))); /* U+110000 */
	CU_ASSERT_FALSE(text_is_utf8(slice_of("\xe2(\xac")));
}

static void a_change_of_direction_is_made_visible(void)
{
	static const char right_to_left[] = { 'a', '\xe2', '\x80', '\xae', '\t', '\0' };
	AUTO(buffer) struct buffer shown = { 0 };

	text_add_printable(&shown, slice_of(right_to_left));
	ASSERT_TEXT(shown.data, "a\\u202e\\t");
}

static void shell_words_are_quoted_only_when_they_need_it(void)
{
	AUTO(buffer) struct buffer line = { 0 };
	const char *const words[] = { "-o=a/b.c", "", "$HOME", "it's" };

	for (size_t i = 0; i < LENGTH_OF(words); i++) {
		text_add_shell_word(&line, words[i]);
		buffer_add_char(&line, ' ');
	}
	ASSERT_TEXT(line.data, "-o=a/b.c '' '$HOME' 'it'\\''s' ");
}

SUITE("text", TEST(hostile_text_is_escaped_for_each_output),
      TEST(a_stray_byte_is_replaced_at_any_place_in_a_long_text),
      TEST(only_the_shortest_form_of_a_character_is_utf8),
      TEST(a_change_of_direction_is_made_visible),
      TEST(shell_words_are_quoted_only_when_they_need_it));
