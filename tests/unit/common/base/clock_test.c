#include "common/base/clock.h"
#include "tests/unit/suite.h"

static void a_timeout_is_never_negative_and_fits_an_int(void)
{
	ASSERT_INT(clock_ms_until(0), 0);
	ASSERT_INT(clock_ms_until(INT64_MAX / 2), INT32_MAX);
}

SUITE("clock", TEST(a_timeout_is_never_negative_and_fits_an_int));
