#include "common/base/function_name.h"

#include "common/base/cleanup.h"
#include "tests/unit/suite.h"

static void only_long_lists_are_left_out(void)
{
	static const char *const cases[][2] = {
		{ "Cache<std::string, std::vector<int> >::get(int)", "Cache<>::get(int)" },
		{ "max<int>(std::string const&, char const*)", "max<int>(...)" },
		{ "a::operator<(b) < c::operator>(d) < some_caller", NULL },
		{ "(anonymous namespace)::f", NULL },
		{ "<app::Cache as core::ops::drop::Drop>::drop", NULL },
		{ "call<fn(u64, u64, u64) -> u64>::run", "call<>::run" },
		{ "main.(*VeryLongNameOfAReceiver).Insert", NULL },
		{ "never_closed<aaaaaaaaaaaaaaaaaaaaaaaaaaaa", NULL },
	};

	for (size_t i = 0; i < LENGTH_OF(cases); i++) {
		AUTO(buffer) struct buffer text = { 0 };

		function_name_add_short(&text, slice_of(cases[i][0]));
		ASSERT_TEXT(buffer_text(&text), cases[i][1] ?: cases[i][0]);
	}
}

SUITE("function_name", TEST(only_long_lists_are_left_out));
