#include "common/base/cleanup.h"
#include "common/base/cpulist.h"
#include "tests/unit/suite.h"

static void cpu_lists_round_trip(void)
{
	AUTO(buffer) struct buffer text = { 0 };
	struct cpulist list;

	CU_ASSERT(cpulist_parse(&list, "0,1-3,8,8191\n"));
	cpulist_format(&list, &text);
	ASSERT_TEXT(text.data, "0-3,8,8191");
	ASSERT_INT(cpulist_count(&list), 6);
	CU_ASSERT_FALSE(cpulist_parse(&list, "3-1"));
	CU_ASSERT_FALSE(cpulist_parse(&list, "8192"));
}

static void an_empty_list_is_valid_and_half_a_range_is_not(void)
{
	struct cpulist list;

	CU_ASSERT(cpulist_parse(&list, "\n"));
	ASSERT_INT(cpulist_count(&list), 0);
	CU_ASSERT_FALSE(cpulist_parse(&list, "1-"));
	CU_ASSERT_FALSE(cpulist_parse(&list, "-1"));
	CU_ASSERT_FALSE(cpulist_parse(&list, "1,,2"));
}

SUITE("cpulist", TEST(cpu_lists_round_trip), TEST(an_empty_list_is_valid_and_half_a_range_is_not));
