#include "common/base/slice.h"
#include "tests/unit/common/bytes.h"

static void nothing_past_the_size_is_looked_at(void)
{
	struct slice word = { "worker", 4 };

	CU_ASSERT(slice_equals(word, "work"));
	CU_ASSERT_FALSE(slice_equals(word, "wor"));
	CU_ASSERT_FALSE(slice_starts_with(word, "worke"));
	ASSERT_SLICE(slice_until_nul(word), "work");
	ASSERT_SLICE(slice_until_nul(BYTES("sh\0stale")), "sh");
	CU_ASSERT(slice_equals(slice_until_nul(slice_of(NULL)), ""));
}

SUITE("slice", TEST(nothing_past_the_size_is_looked_at));
