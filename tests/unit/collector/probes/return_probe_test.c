#include "collector/probes/return_probe.h"
#include "tests/unit/suite.h"

static bool suits(struct elf_file elf, bool has_filter)
{
	return return_probe_suits(&elf, "6.1.0-37-amd64", has_filter);
}

static void only_a_program_that_leaves_its_stacks_alone_gets_one(void)
{
	CU_ASSERT(suits((struct elf_file){ 0 }, true));
	CU_ASSERT_FALSE(suits((struct elf_file){ .is_library = true }, false));
	CU_ASSERT_FALSE(suits((struct elf_file){ .loads_libraries = true }, false));
	CU_ASSERT_FALSE(suits((struct elf_file){ .handles_stacks = true }, false));
	CU_ASSERT_FALSE(suits((struct elf_file){ .is_go = true }, false));
	CU_ASSERT(suits((struct elf_file){ .uses_longjmp = true }, false));
	CU_ASSERT_FALSE(suits((struct elf_file){ .uses_longjmp = true }, true));
}

static void no_program_gets_one_where_seccomp_sees_it(void)
{
	const struct elf_file plain = { 0 };

	CU_ASSERT(return_probe_suits(&plain, "5.12.0", false));
	CU_ASSERT(return_probe_suits(&plain, "6.10.14", false));
	CU_ASSERT(return_probe_suits(&plain, "6.14.0-15-generic", false));
#ifdef __x86_64__
	CU_ASSERT_FALSE(return_probe_suits(&plain, "6.11.0-9-generic", false));
	CU_ASSERT_FALSE(return_probe_suits(&plain, "6.13-rc1", false));
#endif
}

SUITE("return_probe", TEST(only_a_program_that_leaves_its_stacks_alone_gets_one),
      TEST(no_program_gets_one_where_seccomp_sees_it));
