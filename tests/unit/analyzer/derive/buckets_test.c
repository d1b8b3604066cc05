#include "analyzer/derive/buckets.h"

#include "tests/unit/suite.h"

static void a_round_width_is_the_least_of_1_2_or_5_times_a_power_of_ten(void)
{
	static const struct {
		int64_t length, width, count;
	} cases[] = {
		{ 3, 1, 3 },   { 10, 1, 10 }, { 11, 2, 6 },	{ 21, 5, 5 },
		{ 50, 5, 10 }, { 51, 10, 6 }, { 2001, 500, 5 },
	};

	for (size_t i = 0; i < LENGTH_OF(cases); i++) {
		struct buckets buckets = buckets_round(7, 7 + cases[i].length, 10);

		ASSERT_INT(buckets.width, cases[i].width);
		ASSERT_INT(buckets.count, cases[i].count);
	}
}

static void even_buckets_tile_the_time_and_the_last_may_be_shorter(void)
{
	struct buckets buckets = buckets_even(100, 125, 4);

	ASSERT_INT(buckets.count, 4);
	ASSERT_INT(buckets_start(&buckets, 3), 121);
	ASSERT_INT(buckets_length(&buckets, 2), 7);
	ASSERT_INT(buckets_length(&buckets, 3), 4);
	ASSERT_INT(buckets_start(&buckets, 4), 125);
}

static void no_time_has_no_buckets(void)
{
	ASSERT_INT(buckets_even(100, 100, 4).count, 0);
	ASSERT_INT(buckets_round(100, 100, 4).count, 0);
}

static void a_stretch_is_spread_over_the_buckets_that_it_overlaps(void)
{
	struct buckets buckets = buckets_even(100, 130, 3);
	double sums[4] = { 0 };

	buckets_spread(&buckets, 108, 123, sums);
	buckets_spread(&buckets, 0, 101, sums);
	buckets_spread(&buckets, 126, 999, sums);
	buckets_spread(&buckets, 130, 140, sums);
	ASSERT_INT(sums[0], 2 + 1);
	ASSERT_INT(sums[1], 10);
	ASSERT_INT(sums[2], 3 + 4);
	ASSERT_INT(sums[3], 0);
}

SUITE("buckets", TEST(a_round_width_is_the_least_of_1_2_or_5_times_a_power_of_ten),
      TEST(even_buckets_tile_the_time_and_the_last_may_be_shorter), TEST(no_time_has_no_buckets),
      TEST(a_stretch_is_spread_over_the_buckets_that_it_overlaps));
