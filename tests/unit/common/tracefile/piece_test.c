#include "common/tracefile/piece.h"
#include "tests/unit/common/bytes.h"

static void a_copy_has_its_own_bytes(void)
{
	char text[] = "pages";
	struct piece piece = { PIECE_PAGES, TRACEFILE_CALLS, 3, 0, slice_of(text) };
	AUTO(mem) struct piece *copy = piece_copy(&piece);

	text[0] = 'c';
	ASSERT_SLICE(copy->bytes, "pages");
	ASSERT_INT(copy->instance, TRACEFILE_CALLS);
	ASSERT_INT(copy->cpu, 3);
}

SUITE("tracefile_piece", TEST(a_copy_has_its_own_bytes));
