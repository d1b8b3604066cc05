#include "common/callspec/where.h"
#include "tests/unit/suite.h"

static void check_signature(const char *text, const char *expected)
{
	AUTO(buffer) struct buffer spelt = { 0 };
	struct signature signature;
	struct error err = { 0 };

	if (signature_parse(text, &signature, &err) == 0)
		signature_format(&signature, &spelt);
	ASSERT_TEXT(spelt.size ? buffer_text(&spelt) : err.text, expected);
}

static void signatures_take_any_usual_spelling(void)
{
	check_signature("(int,str):long", "(int,str):long");
	check_signature(" ( unsigned int , size_t ) : ptr ", "(uint,ulong):ptr");
	check_signature("(void)", "():void");
	check_signature(":int", "():int");
	check_signature("", "():void");
}

static void bad_signatures_name_their_fault(void)
{
	check_signature("(double)", "bad signature '(double)': unknown type 'double'");
	check_signature("(int,", "bad signature '(int,': a type is missing");
	check_signature("(int", "bad signature '(int': a ')' is missing");
	check_signature("int", "bad signature 'int': unexpected 'int'");
}

static void numbers_follow_their_type(void)
{
	AUTO(buffer) struct buffer out = { 0 };

	for (enum value_type type = VALUE_INT; type <= VALUE_PTR; type++) {
		value_add_number(&out, type, 0xfffffffffffffffe);
		buffer_add_char(&out, ' ');
	}
	ASSERT_TEXT(buffer_text(&out), "-2 4294967294 -2 18446744073709551614 0xfffffffffffffffe ");
}

static void any_string_comes_back_from_a_list(void)
{
	static const char alphabet[] = "\"\\, x1\n\xff\xc3\xa9";
	uint64_t seed = 6;

	for (int round = 0; round < 2000; round++) {
		AUTO(buffer) struct buffer text = { 0 }, list = { 0 }, back = { 0 };

		for (size_t size = random_below(&seed, 8); size--;)
			buffer_add_char(&text, alphabet[random_below(&seed, sizeof(alphabet) - 1)]);
		buffer_add_text(&list, "1" VALUE_SEPARATOR);
		value_add_string(&list, buffer_slice(&text));
		buffer_add_text(&list, VALUE_SEPARATOR "3");
		CU_ASSERT(value_unquote(value_at(buffer_slice(&list), 1), &back));
		ASSERT_TEXT(buffer_text(&back), buffer_text(&text));
		CU_ASSERT(slice_equals(value_at(buffer_slice(&list), 2), "3"));
		CU_ASSERT_PTR_NULL(value_at(buffer_slice(&list), 3).data);
	}
}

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

SUITE("signature", TEST(signatures_take_any_usual_spelling), TEST(bad_signatures_name_their_fault),
      TEST(numbers_follow_their_type), TEST(any_string_comes_back_from_a_list),
      TEST(conditions_compare_values), TEST(the_kernel_gets_the_part_about_arguments));
