#include "common/base/idmap.h"
#include "common/base/mem.h"
#include "tests/unit/suite.h"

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

SUITE("idmap", TEST(idmap_agrees_with_a_plain_array));
