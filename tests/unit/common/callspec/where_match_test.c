#include "common/callspec/where.h"
#include "tests/unit/suite.h"

static bool accepts(const char *text, const char *args, const char *result)
{
	AUTO(where) struct where *where = NULL;
	struct error err;

	CU_ASSERT_FATAL(where_parse(text, &where, &err) == 0);
	return where_accepts(where, slice_of(args), slice_of(result));
}

static void conditions_compare_values(void)
{
	CU_ASSERT(accepts("arg1 >= 100 && arg2 ~ 'GET *'", "100, \"GET /\"", ""));
	CU_ASSERT(!accepts("arg1 >= 100 && arg2 ~ 'GET *'", "99, \"GET /\"", ""));
	CU_ASSERT(accepts("arg1 == 1 || arg1 == 2 && result == 9", "1", "0"));
	CU_ASSERT(accepts("result < -1", "", "-2"));
	CU_ASSERT(accepts("arg1 > -1", "18446744073709551615", ""));
	CU_ASSERT(accepts("arg1 = 255 and not arg2 != NULL", "0xff, 0x0", ""));
	CU_ASSERT(!accepts("arg3 != 0", "1, 2", ""));
}

static void numbers_compare_as_in_c(void)
{
	const char *const operators[] = { "==", "!=", "<", "<=", ">", ">=" };
	char condition[32], value[16];

	for (int a = -2; a <= 2; a++) {
		for (int b = -2; b <= 2; b++) {
			const bool expected[] = {
				a == b, a != b, (a < b), a <= b, (a > b), a >= b
			};

			for (size_t i = 0; i < LENGTH_OF(operators); i++) {
				snprintf(condition, sizeof(condition), "arg1 %s %d", operators[i],
					 b);
				snprintf(value, sizeof(value), "%d", a);
				ASSERT_INT(accepts(condition, value, ""), expected[i]);
			}
		}
	}
}

static void a_null_string_is_empty_and_types_do_not_mix(void)
{
	CU_ASSERT(accepts("arg1 == '' && arg2 == ''", "NULL, ?", ""));
	CU_ASSERT(!accepts("arg1 != 'a'", "5", ""));
	CU_ASSERT(!accepts("arg1 != 5", "\"a\"", ""));
}

static void a_result_is_tested_without_the_arguments(void)
{
	AUTO(where) struct where *where = NULL;
	struct error err;

	CU_ASSERT_FATAL(where_parse("!(arg1 == 1) && result < 0", &where, &err) == 0);
	CU_ASSERT(where_accepts_result(where, slice_of("-1")));
	CU_ASSERT(!where_accepts_result(where, slice_of("0")));
}

SUITE("where_match", TEST(conditions_compare_values), TEST(numbers_compare_as_in_c),
      TEST(a_null_string_is_empty_and_types_do_not_mix),
      TEST(a_result_is_tested_without_the_arguments));
