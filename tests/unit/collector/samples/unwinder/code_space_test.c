#include "collector/samples/unwinder/code_space.h"
#include "tests/unit/suite.h"

#define PAGES 64

/* An array with an entry for each page is the independent account. */
static void each_address_has_the_last_mapping_that_covered_it(void)
{
	struct code_space *space = code_space_new(1);
	struct mapped_file files[3] = { 0 }, *owners[PAGES] = { 0 };
	uint64_t offsets[PAGES] = { 0 }, seed = 1;

	for (int turn = 0; turn < 500; turn++) {
		uint64_t start = random_below(&seed, PAGES), offset = random_below(&seed, 100);
		uint64_t end = start + 1 + random_below(&seed, MIN(PAGES - start, 9));
		uint64_t which = random_below(&seed, LENGTH_OF(files) + 1);
		struct mapped_file *file = which < LENGTH_OF(files) ? &files[which] : NULL;

		code_space_map(space, (struct code_mapping){ start, end, offset, file });
		for (uint64_t page = start; page < end; page++) {
			owners[page] = file;
			offsets[page] = offset + page - start;
		}
		for (uint64_t page = 0; page < PAGES; page++) {
			const struct code_mapping *found = code_space_find(space, page);

			CU_ASSERT((found ? found->file : NULL) == owners[page]);
			if (found && found->file)
				ASSERT_INT(found->offset + page - found->start, offsets[page]);
		}
	}
	code_space_free(space);
	ASSERT_INT(files[0].maps + files[1].maps + files[2].maps, 0);
}

SUITE("code_space", TEST(each_address_has_the_last_mapping_that_covered_it));
