#include "common/callspec/where.h"
#include "tests/unit/suite.h"

static void check_filter(const char *text, const char *expected)
{
	AUTO(where) struct where *where = NULL;
	AUTO(buffer) struct buffer filter = { 0 };
	struct signature signature = { { VALUE_INT, VALUE_STR }, 2, VALUE_LONG };
	struct error err = { 0 };

	if (where_parse(text, &where, &err) == 0 && where_check(where, &signature, &err) == 0)
		where_kernel_filter(where, &filter);
	ASSERT_TEXT(*err.text ? err.text : buffer_text(&filter), expected);
}

static void the_kernel_gets_the_part_about_arguments(void)
{
	check_filter("arg1>5 and arg2='a'", "(arg1 > 5 && arg2 == \"a\")");
	check_filter("result < 0 && arg1 != -3", "(arg1 != -3)");
	check_filter("result < 0", "");
	check_filter("arg1 == 1 || result == 1",
		     "while recording, only && can join arguments and result");
	check_filter("arg2 == 1", "the condition compares arg2, of type str, with a number");
	check_filter("arg3 == 1", "the condition tests arg3, which is not in the signature");
	check_filter("arg1 == 2147483648",
		     "the condition's 2147483648 does not fit arg1, of type int");
}

static void patterns_are_escaped_for_the_kernel(void)
{
	check_filter("arg2 ~ '!a*'", "arg2 ~ \"\\!a*\"");
	check_filter("arg2 ~ '4*'", "arg2 ~ \"\\4*\"");
	check_filter("not arg2 == 'a\"b'", "!(arg2 == 'a\"b')");
	check_filter("arg1 == -2147483648", "arg1 == -2147483648");
}

SUITE("where_kernel", TEST(the_kernel_gets_the_part_about_arguments),
      TEST(patterns_are_escaped_for_the_kernel));
