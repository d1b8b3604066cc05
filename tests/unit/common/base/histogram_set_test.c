#include "common/base/histogram_set.h"

#include "common/base/mem.h"
#include "tests/unit/suite.h"

static void check_set(size_t count, size_t values, uint64_t seed)
{
	struct histogram_set *set = histogram_set_new(count);
	AUTO(mem) struct histogram *direct = mem_new(count, sizeof(*direct));
	struct error err;
	int unlike = 0;

	for (size_t i = 0; i < values; i++) {
		/* The last few get so many values that they keep only counts. */
		size_t index = count - 1 - random_below(&seed, i % 2 ? count : MIN(count, 3));
		int64_t value = (int64_t)(1ULL << random_below(&seed, 41)) - 1;

		value -= (int64_t)random_below(&seed, MIN(value, 3) + 1);
		histogram_set_add(set, index, value);
		histogram_add(&direct[index], value);
	}
	for (size_t index = 0; index < count; index++) {
		AUTO(histogram) struct histogram expected = direct[index];

		if (index % 7 == 3)
			continue;

		AUTO(histogram) struct histogram taken = histogram_set_take(set, index);

		unlike += taken.count != expected.count || taken.sum != expected.sum;
		for (int percent = 0; percent <= 100; percent += 25)
			unlike += histogram_percentile(&taken, percent) !=
				  histogram_percentile(&expected, percent);
	}
	ASSERT_INT(unlike, 0);
	ASSERT_INT(histogram_set_check(set, &err), 0);
	histogram_set_free(set);
}

static void each_is_as_if_it_had_been_given_its_values_directly(void)
{
	check_set(1, 100, 1);
	check_set(2048, 10000, 2);
	check_set(2049, 30000, 3);
	/* These outgrow the memory, and go to a file. */
	check_set(20000, 400000, 4);
}

SUITE("histogram_set", TEST(each_is_as_if_it_had_been_given_its_values_directly));
