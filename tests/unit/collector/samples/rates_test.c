#include "collector/samples/rates.h"

#include "common/base/units.h"
#include "tests/unit/suite.h"

static void a_sample_has_the_rate_of_its_own_time(void)
{
	struct rates_schedule schedule = { .began_ts = { 10 * NS_PER_S } };

	CU_ASSERT_FALSE(rates_advance(&schedule, 11 * NS_PER_S, 400));
	CU_ASSERT(rates_advance(&schedule, 13 * NS_PER_S, 400));
	CU_ASSERT_FALSE(rates_advance(&schedule, 15 * NS_PER_S, 200));
	CU_ASSERT(rates_advance(&schedule, 16 * NS_PER_S, 200));
	CU_ASSERT_FALSE(rates_advance(&schedule, 1000 * NS_PER_S, 100));
	ASSERT_INT(rates_at(&schedule, 12500 * NS_PER_MS)->clock_hz, 199);
	ASSERT_INT(rates_at(&schedule, 14 * NS_PER_S)->clock_hz, 99);
	ASSERT_INT(rates_at(&schedule, 17 * NS_PER_S)->clock_hz, 49);
}

static int rate_after_a_second(int64_t busy_cpus)
{
	struct rates_schedule schedule = { 0 };

	for (int64_t ts = 0; ts < NS_PER_S; ts += 100 * NS_PER_MS)
		rates_advance(&schedule, ts, busy_cpus * rates_now(&schedule)->clock_hz);
	return rates_now(&schedule)->clock_hz;
}

static void many_busy_cpus_lower_the_rate_at_once(void)
{
	ASSERT_INT(rate_after_a_second(32), 199);
	ASSERT_INT(rate_after_a_second(64), 99);
	ASSERT_INT(rate_after_a_second(512), 49);
}

SUITE("rates", TEST(a_sample_has_the_rate_of_its_own_time),
      TEST(many_busy_cpus_lower_the_rate_at_once));
