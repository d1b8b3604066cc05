/* Durations, sizes, counts and CPU lists, as typed on a command line. */
#include "common/base/mem.h"
#include "common/base/units.h"
#include "tests/fuzz/harness.h"

static void check_cpus(const char *text)
{
	AUTO(buffer) struct buffer spelled = { 0 };
	struct cpulist cpus = { 0 }, again = { 0 };

	if (!cpulist_parse(&cpus, text))
		return;
	cpulist_format(&cpus, &spelled);
	REQUIRE(cpulist_parse(&again, buffer_text(&spelled)));
	REQUIRE(memcmp(&cpus, &again, sizeof(cpus)) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO(mem) char *text = fuzz_take_line(&(struct slice){ (const char *)data, size });
	int64_t value = 0;

	if (units_parse_duration(text, &value))
		REQUIRE(value >= 0 && units_duration(value).text[0]);
	if (units_parse_size(text, &value))
		REQUIRE(value >= 0 && units_size(value).text[0]);
	if (units_parse_count(text, &value))
		REQUIRE(value >= 0 && units_count(value).text[0]);
	check_cpus(text);

	/* Any number can come out of a trace. */
	memcpy(&value, data, MIN(size, sizeof(value)));
	REQUIRE(units_duration(value).text[0] && units_size(value).text[0] &&
		units_count(value).text[0]);
	return 0;
}
