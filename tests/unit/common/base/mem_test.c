#include "common/base/mem.h"
#include "tests/unit/common/bytes.h"

static void memory_apart_is_zeroed_and_starts_a_cache_line(void)
{
	for (size_t size = 0; size < 300; size += 37) {
		AUTO(mem) char *memory = mem_new_apart(size, 1);

		ASSERT_INT((uintptr_t)memory % 128, 0);
		for (size_t i = 0; i < size; i++)
			ASSERT_INT(memory[i], 0);
		memset(memory, 1, size);
	}
}

static void a_copy_ends_in_a_nul(void)
{
	AUTO(mem) char *part = mem_copy("abcdef", 3), *empty = mem_copy(NULL, 0);
	AUTO(mem) char *formatted = mem_printf("%s-%d", part, 7);

	ASSERT_TEXT(empty, "");
	ASSERT_TEXT(formatted, "abc-7");
}

SUITE("mem", TEST(memory_apart_is_zeroed_and_starts_a_cache_line), TEST(a_copy_ends_in_a_nul));
