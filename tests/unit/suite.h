/* A file of unit tests mirrors the path of its module, and ends with SUITE(name, TEST(a), ...). */
#pragma once

#include <CUnit/CUnit.h>
#include <stdint.h>

struct test {
	const char *name;
	void (*run)(void);
};

#define TEST(function)              \
	{                           \
#function, function \
	}

struct suite {
	const char *name;
	const struct test *tests; /* ended by an empty entry */
};

#define SUITE(suite_name, ...)                                                                 \
	__attribute__((used,                                                                   \
		       section("test_suites"))) static const struct suite *const suite_entry = \
		&(const struct suite)                                                          \
	{                                                                                      \
		suite_name, (const struct test[])                                              \
		{                                                                              \
			__VA_ARGS__,                                                           \
			{                                                                      \
				0                                                              \
			}                                                                      \
		}                                                                              \
	}

/* Like CU_ASSERT_EQUAL and CU_ASSERT_STRING_EQUAL, but a failure shows both values. */
#define ASSERT_INT(actual, expected) assert_int(actual, expected, #actual, __FILE__, __LINE__)
#define ASSERT_TEXT(actual, expected) assert_text(actual, expected, #actual, __FILE__, __LINE__)
void assert_int(int64_t actual, int64_t expected, const char *what, const char *file, int line);
void assert_text(const char *actual, const char *expected, const char *what, const char *file,
		 int line);

/* The seeded generator of property tests (splitmix64): a number below `limit`. */
static inline uint64_t random_below(uint64_t *seed, uint64_t limit)
{
	uint64_t z = *seed += 0x9e3779b97f4a7c15ULL;

	z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9ULL;
	z = (z ^ z >> 27) * 0x94d049bb133111ebULL;
	return (z ^ z >> 31) % limit;
}
