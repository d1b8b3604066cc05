#include "common/base/histogram.h"

#include <math.h>

#include "common/base/array.h"
#include "tests/unit/suite.h"

static int by_value(const void *left, const void *right)
{
	return COMPARE(*(const int64_t *)left, *(const int64_t *)right);
}

/* Merges two histograms of random values, and compares the result with the sorted values. */
static void check_merged(size_t first_count, size_t second_count, uint64_t seed)
{
	AUTO(histogram) struct histogram first = { 0 }, second = { 0 };
	size_t count = first_count + second_count;
	AUTO(mem) int64_t *values = mem_new(count, sizeof(*values));
	int64_t sum = 0;

	for (size_t i = 0; i < count; i++) {
		sum += values[i] = (int64_t)random_below(&seed, 2ULL << random_below(&seed, 40));
		histogram_add(i < first_count ? &first : &second, values[i]);
	}
	histogram_merge(&first, &second);
	qsort(values, count, sizeof(*values), by_value);
	ASSERT_INT(first.count, count);
	ASSERT_INT(first.sum, sum);
	ASSERT_INT(histogram_percentile(&first, 0), values[0]);
	ASSERT_INT(histogram_percentile(&first, 100), values[count - 1]);
	for (int percent = 1; percent < 100; percent++) {
		double place = percent / 100.0 * (double)(count - 1);
		const int64_t *low = &values[(size_t)place];
		double exact = (double)low[0] + (double)(low[1] - low[0]) * (place - floor(place));

		CU_ASSERT_DOUBLE_EQUAL(histogram_percentile(&first, percent), exact,
				       exact / 100 + 0.5);
	}
}

static void percentiles_are_within_one_percent_at_any_size(void)
{
	const size_t counts[] = { 2, 100, 3000, 4096, 4097, 20000 };

	for (size_t i = 0; i < LENGTH_OF(counts); i++) {
		check_merged(counts[i], 0, i);
		check_merged(0, counts[i], i);
		for (size_t j = 0; j < LENGTH_OF(counts); j++)
			check_merged(counts[i], counts[j], 10 * i + j);
	}
}

static void values_may_be_added_after_a_query(void)
{
	AUTO(histogram) struct histogram histogram = { 0 };

	ASSERT_INT(histogram_percentile(&histogram, 50), 0);
	histogram_add(&histogram, 30);
	histogram_add(&histogram, 20);
	ASSERT_INT(histogram_percentile(&histogram, 50), 25);
	histogram_add(&histogram, 10);
	ASSERT_INT(histogram_percentile(&histogram, 50), 20);
}

SUITE("histogram", TEST(percentiles_are_within_one_percent_at_any_size),
      TEST(values_may_be_added_after_a_query));
