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

static void a_bare_name_is_enough(void)
{
	static const char *const functions[] = {
		"insert",
		"cache::Table<int>::insert(Key const&)",
		"main.insert",
		"insert.part.0",
		"main.(*Table).insert",
		"JS:*insert /srv/app.js:3:1",
	};

	for (size_t i = 0; i < LENGTH_OF(functions); i++)
		CU_ASSERT(function_name_matches(functions[i], "insert"));
	CU_ASSERT(function_name_matches("ns::Table::insert(int)", "Table::insert"));
	CU_ASSERT(function_name_matches("py::insert:/srv/app.py", "insert"));
	CU_ASSERT(function_name_matches("Table::operator[](int)", "Table::operator[](int)"));
}

static void a_part_of_a_name_or_a_type_is_not(void)
{
	static const char *const functions[] = {
		"cache_insert", "inserted", "insert::run()", "run(ns::insert const&)", "insert.run",
	};

	for (size_t i = 0; i < LENGTH_OF(functions); i++)
		CU_ASSERT_FALSE(function_name_matches(functions[i], "insert"));
}

static void a_brief_name_has_no_tags_or_folders_and_still_names_its_function(void)
{
	static const char *const cases[][2] = {
		{ "split[abi:cxx11](std::string const&, char const*)", "split(...)" },
		{ "py::load:/srv/app/main.py", "py::load:main.py" },
		{ "JS:render /srv/app/site.js:2:20", "JS:render site.js:2:20" },
		{ "net/http.(*conn).serve", "net/http.(*conn).serve" },
	};

	for (size_t i = 0; i < LENGTH_OF(cases); i++) {
		AUTO(buffer) struct buffer text = { 0 };

		function_name_add_brief(&text, slice_of(cases[i][0]));
		ASSERT_TEXT(buffer_text(&text), cases[i][1]);
		CU_ASSERT(function_name_matches(cases[i][0], cases[i][1]));
	}
}

SUITE("function_name", TEST(a_brief_name_has_no_tags_or_folders_and_still_names_its_function),
      TEST(a_bare_name_is_enough), TEST(a_part_of_a_name_or_a_type_is_not),
      TEST(only_long_lists_are_left_out));
