#include "analyzer/derive/quota.h"

#include "tests/unit/analyzer/stories.h"

static void expect_quota(const char *script, double expected_cpus, double expected_period_ns)
{
	AUTO(store) struct store *store = simulated_load(script);
	double cpus = -1, period_ns = -1;
	struct error err;

	ASSERT_INT(quota_read(store, focus_of(store), &cpus, &period_ns, &err), 0);
	CU_ASSERT_DOUBLE_EQUAL(cpus, expected_cpus, 1e-9);
	CU_ASSERT_DOUBLE_EQUAL(period_ns, expected_period_ns, 0);
}

static void a_quota_is_its_time_over_its_period(void)
{
	expect_quota("quota 25ms 100ms\napp: work 1ms\n", 0.25, 100e6);
	expect_quota("quota 75ms 50ms\napp: work 1ms\n", 1.5, 50e6);
}

static void without_a_quota_both_are_zero(void)
{
	expect_quota("app: work 1ms\n", 0, 0);
}

SUITE("quota", TEST(a_quota_is_its_time_over_its_period), TEST(without_a_quota_both_are_zero));
