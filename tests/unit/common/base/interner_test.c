#include "common/base/interner.h"

#include "common/base/cleanup.h"
#include "tests/unit/suite.h"

static void equal_bytes_have_equal_numbers(void)
{
	AUTO(interner) struct interner interner = { 0 };

	for (int round = 0; round < 2; round++)
		for (uint64_t i = 0; i < 1000; i++)
			ASSERT_INT(interner_add(&interner,
						(struct slice){ (const char *)&i, sizeof(i) }),
				   i + 1);
	ASSERT_INT(interner_add(&interner, slice_of(NULL)), 1001);
	ASSERT_INT(interner_add(&interner, slice_of("")), 1001);
	ASSERT_INT(interner_add(&interner, (struct slice){ "", 1 }), 1002);
	ASSERT_TEXT(interner_keep(&interner, (struct slice){ "abc", 2 }), "ab");
}

SUITE("interner", TEST(equal_bytes_have_equal_numbers));
