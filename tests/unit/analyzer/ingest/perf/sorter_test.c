#include "analyzer/ingest/perf/sorter.h"
#include "tests/unit/common/bytes.h"

struct numbered {
	int64_t ts, number;
};

/* Takes all that are due, which must follow *last in time, and then in the order of adding. */
static int64_t take_in_order(struct perfdata_sorter *sorter, struct numbered *last)
{
	int64_t count = 0;

	for (struct slice record; perfdata_sorter_take(sorter, &record); count++) {
		struct numbered next;

		memcpy(&next, record.data, sizeof(next));
		CU_ASSERT(next.ts > last->ts ||
			  (next.ts == last->ts && next.number > last->number));
		*last = next;
	}
	return count;
}

static void add(struct perfdata_sorter *sorter, int64_t ts, int64_t number)
{
	struct numbered item = { ts, number };

	perfdata_sorter_add(sorter, ts, (struct slice){ (const char *)&item, sizeof(item) });
}

static void records_up_to_two_rounds_late_come_out_in_order(void)
{
	AUTO(perfdata_sorter) struct perfdata_sorter sorter = { .max_bytes = SIZE_MAX };
	struct numbered last = { 0 };
	int64_t added = 0, taken = 0;
	uint64_t seed = 1;

	for (int64_t round = 0; round < 100; round++) {
		for (int i = 0; i < 200; i++)
			add(&sorter, 1 + 100 * round + (int64_t)random_below(&seed, 300), added++);
		perfdata_sorter_end_round(&sorter);
		taken += take_in_order(&sorter, &last);
		CU_ASSERT(added - taken <= 400);
	}
	perfdata_sorter_finish(&sorter);
	ASSERT_INT(taken + take_in_order(&sorter, &last), added);
}

static void a_file_with_no_rounds_takes_bounded_memory(void)
{
	AUTO(perfdata_sorter) struct perfdata_sorter sorter = { .max_bytes = 1 << 18 };
	struct numbered last = { 0 };
	int64_t taken = 0;

	for (int64_t i = 1; i <= 100000; i++) {
		add(&sorter, i, i);
		taken += take_in_order(&sorter, &last);
	}
	CU_ASSERT((size_t)(100000 - taken) * sizeof(last) <= sorter.max_bytes);
	perfdata_sorter_finish(&sorter);
	ASSERT_INT(taken + take_in_order(&sorter, &last), 100000);
}

SUITE("perf_sorter", TEST(records_up_to_two_rounds_late_come_out_in_order),
      TEST(a_file_with_no_rounds_takes_bounded_memory));
