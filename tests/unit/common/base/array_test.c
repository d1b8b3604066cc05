#include "common/base/array.h"
#include "tests/unit/suite.h"

static int by_value(const void *left, const void *right)
{
	return COMPARE(*(const int *)left, *(const int *)right);
}

static void items_start_as_zero_and_survive_growth(void)
{
	AUTO(array) ARRAY(int) numbers = { 0 };
	int expected = 0;

	ARRAY_SORT(numbers, by_value);
	for (int i = 1000; i--;)
		*ARRAY_PUSH(numbers) += i;
	ARRAY_SORT(numbers, by_value);
	ARRAY_EACH(number, numbers)
		ASSERT_INT(*number, expected++);
	ASSERT_INT(expected, 1000);
	numbers.count--;
	ASSERT_INT(*ARRAY_PUSH(numbers), 0);
}

SUITE("array", TEST(items_start_as_zero_and_survive_growth));
