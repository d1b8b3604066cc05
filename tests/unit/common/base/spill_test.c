#include "common/base/spill.h"
#include "tests/unit/suite.h"

struct record {
	int64_t list, number;
};

static void lists_read_back_whole_from_memory_and_from_the_file(void)
{
	for (size_t budget_blocks = 0; budget_blocks <= 100; budget_blocks += 50) {
		AUTO(spill) struct spill *spill = spill_new(budget_blocks * SPILL_BLOCK_BYTES);
		struct spill_list lists[3] = { 0 };
		int64_t counts[3] = { 0 };
		uint64_t seed = budget_blocks;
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
			ASSERT_INT(buffer != NULL, budget_blocks < 100);
			spill_list_cleanup(&lists[list]);
		}
		ASSERT_INT(spill_check(spill, &err), 0);
	}
}

SUITE("spill", TEST(lists_read_back_whole_from_memory_and_from_the_file));
