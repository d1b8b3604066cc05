#include "common/base/cleanup.h"
#include "common/callspec/signature.h"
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

static void arguments_are_few_and_not_void(void)
{
	check_signature("(int,void)", "bad signature '(int,void)': an argument cannot be void");
	check_signature("(int,int,int,int,int,int,int,int,int)",
			"bad signature '(int,int,int,int,int,int,int,int,int)': "
			"at most 8 arguments can be recorded");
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

SUITE("signature", TEST(signatures_take_any_usual_spelling), TEST(bad_signatures_name_their_fault),
      TEST(arguments_are_few_and_not_void), TEST(numbers_follow_their_type),
      TEST(any_string_comes_back_from_a_list));
