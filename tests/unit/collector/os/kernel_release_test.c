#include "collector/os/kernel_release.h"
#include "tests/unit/suite.h"

static void versions_compare_as_numbers(void)
{
	CU_ASSERT(kernel_release_is_at_least("5.10.0-32-amd64", 5, 10));
	CU_ASSERT(kernel_release_is_at_least("6.1-rc1", 5, 17));
	CU_ASSERT(kernel_release_is_at_least("10.0", 6, 14));
	CU_ASSERT_FALSE(kernel_release_is_at_least("5.9.16", 5, 10));
	CU_ASSERT_FALSE(kernel_release_is_at_least("4.18.0-553.el8_10.x86_64", 5, 10));
	CU_ASSERT_FALSE(kernel_release_is_at_least("", 5, 10));
}

SUITE("kernel_release", TEST(versions_compare_as_numbers));
