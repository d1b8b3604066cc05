#include "common/base/cpulist.h"
#include "common/base/idmap.h"
#include "common/base/mem.h"
#include "common/base/text.h"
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

static void hostile_text_is_escaped_for_each_output(void)
{
	struct slice name = slice_of("a\"\n\033[2J<\xc3\xa9\xe2\x82");
	AUTO(buffer) struct buffer stored = { 0 };
	AUTO(buffer) struct buffer shown = { 0 };
	AUTO(buffer) struct buffer json = { 0 };

	text_add_utf8(&stored, name);
	text_add_printable(&shown, name);
	text_add_json(&json, name);
	ASSERT_TEXT(stored.data, "a\"\n\033[2J<é\uFFFD\uFFFD");
	ASSERT_TEXT(shown.data, "a\"\\n\\x1b[2J<é\\xe2\\x82");
	ASSERT_TEXT(json.data, "\"a\\\"\\u000a\\u001b[2J\\u003cé\uFFFD\uFFFD\"");
}

static void cpu_lists_round_trip(void)
{
	AUTO(buffer) struct buffer text = { 0 };
	struct cpulist list;

	CU_ASSERT(cpulist_parse(&list, "0,1-3,8,8191\n"));
	cpulist_format(&list, &text);
	ASSERT_TEXT(text.data, "0-3,8,8191");
	ASSERT_INT(cpulist_count(&list), 6);
	CU_ASSERT_FALSE(cpulist_parse(&list, "3-1"));
	CU_ASSERT_FALSE(cpulist_parse(&list, "8192"));
}

static void idmap_agrees_with_a_plain_array(void)
{
	AUTO(idmap) struct idmap map = { 0 };
	uint32_t plain[300] = { 0 };
	uint64_t seed = 1;

	for (uint32_t step = 1; step < 20000; step++) {
		uint64_t key = random_below(&seed, LENGTH_OF(plain));

		ASSERT_INT(idmap_get(&map, key), plain[key]);
		plain[key] = random_below(&seed, 2) ? step : 0;
		if (plain[key])
			idmap_put(&map, key, step);
		else
			idmap_remove(&map, key);
	}
}

SUITE("common", TEST(durations_parse_exactly), TEST(durations_round_into_the_next_unit),
      TEST(hostile_text_is_escaped_for_each_output), TEST(cpu_lists_round_trip),
      TEST(idmap_agrees_with_a_plain_array));
