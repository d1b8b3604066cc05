#include "analyzer/derive/function_match.h"

#include "tests/unit/analyzer/stories.h"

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
		CU_ASSERT(function_matches(functions[i], "insert"));
	CU_ASSERT(function_matches("ns::Table::insert(int)", "Table::insert"));
	CU_ASSERT(function_matches("cache_insert", "*_insert"));
	CU_ASSERT(function_matches("Table::operator[](int)", "Table::operator[](int)"));
}

static void a_part_of_a_name_or_a_type_is_not(void)
{
	static const char *const functions[] = {
		"cache_insert", "inserted", "insert::run()", "run(ns::insert const&)", "insert.run",
	};

	for (size_t i = 0; i < LENGTH_OF(functions); i++)
		CU_ASSERT_FALSE(function_matches(functions[i], "insert"));
}

SUITE("function_match", TEST(a_bare_name_is_enough), TEST(a_part_of_a_name_or_a_type_is_not));
