#include "common/base/units.h"
#include "tests/unit/suite.h"

static int64_t duration(const char *text)
{
	int64_t ns;

	return units_parse_duration(text, &ns) ? ns : -1;
}

static void durations_parse_exactly(void)
{
	ASSERT_INT(duration("1.5s"), 1500000000);
	ASSERT_INT(duration("1.000000001"), 1000000001);
	ASSERT_INT(duration(".25 ms"), 250000);
	ASSERT_INT(duration("0.5h"), 1800000000000);
	ASSERT_INT(duration("-1s"), -1);
	ASSERT_INT(duration("ms"), -1);
	ASSERT_INT(duration("99999999999h"), -1);
}

static void durations_round_into_the_next_unit(void)
{
	ASSERT_TEXT(units_duration(0).text, "0");
	ASSERT_TEXT(units_duration(999).text, "999ns");
	ASSERT_TEXT(units_duration(999700).text, "1.00ms");
	ASSERT_TEXT(units_duration(-41520).text, "-41.5us");
	ASSERT_TEXT(units_duration(10660000000).text, "10.66s");
	ASSERT_TEXT(units_duration(125000000000).text, "2m05s");
	ASSERT_TEXT(units_count(-123456).text, "-123,456");
}

static int64_t parsed(bool (*parse)(const char *, int64_t *), const char *text)
{
	int64_t value;

	return parse(text, &value) ? value : -1;
}

static void sizes_are_binary_and_counts_are_decimal(void)
{
	ASSERT_INT(parsed(units_parse_size, "4096"), 4096);
	ASSERT_INT(parsed(units_parse_size, "64K"), 65536);
	ASSERT_INT(parsed(units_parse_size, "1.5GiB"), 1610612736);
	ASSERT_INT(parsed(units_parse_size, "8 furlongs"), -1);
	ASSERT_INT(parsed(units_parse_count, "2.5k"), 2500);
	ASSERT_INT(parsed(units_parse_count, "2.5"), -1);
	ASSERT_INT(parsed(units_parse_count, "9223372036854775808"), -1);
}

static void large_values_are_shown_in_large_units(void)
{
	ASSERT_TEXT(units_size(1023).text, "1023 B");
	ASSERT_TEXT(units_size(1536).text, "1.5 KB");
	ASSERT_TEXT(units_size(1LL << 50).text, "1024.0 TB");
	ASSERT_TEXT(units_duration(12000 * NS_PER_S).text, "3h20m");
	ASSERT_TEXT(units_count(INT64_MIN).text, "-9,223,372,036,854,775,808");
}

SUITE("units", TEST(durations_parse_exactly), TEST(durations_round_into_the_next_unit),
      TEST(sizes_are_binary_and_counts_are_decimal), TEST(large_values_are_shown_in_large_units));
