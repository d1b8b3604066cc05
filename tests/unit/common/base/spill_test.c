#include "common/base/spill.h"
#include "tests/unit/suite.h"

struct record {
	int64_t list, number;
};

/* The records come to 320,000 bytes. */
static void read_back(size_t list_count)
{
	for (size_t budget = 0; budget <= 400000; budget += 200000) {
		AUTO(spill) struct spill *spill = spill_new(budget, list_count);
		struct spill_list lists[3] = { 0 };
		int64_t counts[3] = { 0 };
		uint64_t seed = budget;
		struct error err;

		for (int i = 0; i < 20000; i++) {
			int64_t list = (int64_t)random_below(&seed, 3);

			*(struct record *)spill_append(spill, &lists[list]) =
				(struct record){ list, counts[list]++ };
		}
		for (int64_t list = 0; list < 3; list++) {
			AUTO(mem) void *buffer = NULL;
			int64_t right = 0;

			for (size_t block = 0, count; block < spill_block_count(&lists[list]);
			     block++) {
				const struct record *records =
					spill_read(spill, &lists[list], block, &buffer, &count);

				for (size_t i = 0; i < count; i++)
					right += records[i].list == list &&
						 records[i].number == right;
			}
			ASSERT_INT(right, counts[list]);
			ASSERT_INT(buffer != NULL, budget < 400000);
			spill_list_cleanup(&lists[list]);
		}
		ASSERT_INT(spill_check(spill, &err), 0);
	}
}

static void lists_read_back_whole_from_memory_and_from_the_file(void)
{
	read_back(3);
}

static void many_lists_have_smaller_blocks_and_read_back_whole(void)
{
	AUTO(spill) struct spill *spill = spill_new(0, 100000);
	AUTO(spill_list) struct spill_list list = { 0 };

	ASSERT_INT(spill_reading_bytes(spill, 100000), 0);
	for (int i = 0; i < 1000; i++)
		memset(spill_append(spill, &list), 0, SPILL_RECORD_BYTES);
	CU_ASSERT(spill_reading_bytes(spill, 1) > 0);
	CU_ASSERT(spill_reading_bytes(spill, 1) * 100000 <= 64 << 20);
	read_back(100000);
}

SUITE("spill", TEST(lists_read_back_whole_from_memory_and_from_the_file),
      TEST(many_lists_have_smaller_blocks_and_read_back_whole));
