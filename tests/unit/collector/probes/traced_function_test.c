#include "collector/probes/traced_function.h"
#include "tests/unit/suite.h"

static bool matches(const char *binary, const char *pattern)
{
	char path[] = "/app", added[] = "shop::price@@V2", name[] = "shop::price(char*)",
	     symbol[] = "_ZN4shop5priceEPc";
	const struct traced_function function = {
		.binary = path, .pattern = added, .name = name, .symbol = symbol
	};

	return traced_function_matches(
		&function,
		&(struct probe_request){ .binary = (char *)binary, .pattern = (char *)pattern });
}

static void a_function_is_removed_by_any_of_its_names_in_its_own_binary(void)
{
	CU_ASSERT(matches("/app", "shop::price"));
	CU_ASSERT(matches("/app", "shop::price(char*)"));
	CU_ASSERT(matches("/app", "_ZN4shop5priceEPc"));
	CU_ASSERT(matches("/app", "*price"));
	CU_ASSERT(matches("/app", "shop::price@@V2"));
	CU_ASSERT_FALSE(matches("/app", "shop::price(int)"));
	CU_ASSERT_FALSE(matches("/app", "price"));
	CU_ASSERT_FALSE(matches("/other", "shop::price"));
}

SUITE("traced_function", TEST(a_function_is_removed_by_any_of_its_names_in_its_own_binary));
