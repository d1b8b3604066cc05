#include "common/base/mem.h"
#include "common/callspec/where.h"
#include "tests/unit/common/bytes.h"

static void expect_refusal(const char *text, const char *reason)
{
	AUTO(where) struct where *where = NULL;
	struct error err = { 0 };

	ASSERT_INT(where_parse(text, &where, &err), -EINVAL);
	ASSERT_CONTAINS(err.text, reason);
}

static void a_bad_condition_says_what_was_expected_and_where(void)
{
	expect_refusal("arg9 == 1", "expected arg1 to arg8, or result, at 'arg9 == 1'");
	expect_refusal("arg1 is 1", "expected ==, !=, <, <=, >, >= or ~ at 'is 1'");
	expect_refusal("arg1 == 1 &&", "expected arg1 to arg8, or result, at the end");
	expect_refusal("arg1 == 1 arg2", "expected && or || at 'arg2'");
	expect_refusal("(arg1 == 1", "expected ')' at the end");
	expect_refusal("arg1 == 18446744073709551616", "expected a 64-bit integer");
	expect_refusal("arg1 == 'a", "a string has no closing quote");
	expect_refusal("arg1 < 'a'", "strings are compared with ==, != or ~");
	expect_refusal("arg1 ~ 5", "~ needs a quoted pattern");
}

static void length_and_nesting_are_bounded(void)
{
	AUTO(mem) char *long_string = mem_printf("arg1 == '%251s'", "");
	AUTO(mem) char *long_text = mem_printf("%1025s", "arg1 == 1");

	expect_refusal(long_string, "longer than 250 bytes");
	expect_refusal(long_text, "at most 1024 bytes");
	expect_refusal("!!!!!!!!!!!!!!!!((((((((((((((((arg1 == 1", "nests more than 32 deep");
}

SUITE("where", TEST(a_bad_condition_says_what_was_expected_and_where),
      TEST(length_and_nesting_are_bounded));
