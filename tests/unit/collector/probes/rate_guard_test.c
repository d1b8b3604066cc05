#include "collector/probes/rate_guard.h"
#include "common/base/units.h"
#include "tests/unit/suite.h"

#define MAX_RATE 1000
#define QUARTER_NS (NS_PER_S / 4)

/* Samples each quarter of a second, with that many new calls. Only the last may trip the guard. */
static int64_t rate_after(const int64_t *calls, size_t count)
{
	struct rate_guard guard = { 0 };
	int64_t hits = 0, rate = 0;

	for (size_t i = 0; i < count; i++) {
		ASSERT_INT(rate, 0);
		hits += calls[i];
		rate = rate_guard_sample(&guard, (int64_t)(i + 1) * QUARTER_NS, hits, MAX_RATE);
	}
	return rate;
}

static void a_second_above_the_limit_gives_its_mean_rate(void)
{
	ASSERT_INT(rate_after((int64_t[]){ 10, 300, 400, 500, 600 }, 5), 1800);
}

static void the_limit_itself_is_allowed(void)
{
	ASSERT_INT(rate_after((int64_t[]){ 250, 250, 250, 250, 250 }, 5), 0);
}

static void one_quiet_sample_starts_the_second_again(void)
{
	ASSERT_INT(rate_after((int64_t[]){ 9000, 9000, 9000, 0, 500, 500, 500, 500 }, 8), 2000);
}

static void a_short_pause_does_not_count_as_quiet(void)
{
	struct rate_guard guard = { 0 };

	ASSERT_INT(rate_guard_sample(&guard, 700 * NS_PER_MS, 1400, MAX_RATE), 0);
	ASSERT_INT(rate_guard_sample(&guard, 800 * NS_PER_MS, 1400, MAX_RATE), 0);
	ASSERT_INT(rate_guard_sample(&guard, NS_PER_S, 2000, MAX_RATE), 2000);
}

SUITE("rate_guard", TEST(a_second_above_the_limit_gives_its_mean_rate),
      TEST(the_limit_itself_is_allowed), TEST(one_quiet_sample_starts_the_second_again),
      TEST(a_short_pause_does_not_count_as_quiet));
