#include "collector/samples/call_finder.h"
#include "collector/samples/call_in_proc.h"
#include "collector/samples/call_site.h"
#include "tests/unit/suite.h"

#define DECODE(bytes) call_site_decode((struct slice){ bytes, sizeof(bytes) - 1 }, &registers)

static void the_number_is_taken_only_from_an_instruction_that_loads_it(void)
{
#ifdef __x86_64__
	const struct registers registers = { .values[REGISTER_R9] = 75 };

	ASSERT_INT(DECODE("\x90\xb8\xca\x00\x00\x00\x0f\x05"), 202);
	ASSERT_INT(DECODE("\x90\xb8\xca\x00\x00\x00\x40\x80\xf6\x81\x0f\x05"), 202);
	ASSERT_INT(DECODE("\x90\x31\xc0\x0f\x05"), 0);
	ASSERT_INT(DECODE("\x90\x44\x89\xc8\x0f\x05"), 75);
	/* These load %r8d, or %eax from %r11d, or something else last. */
	ASSERT_INT(DECODE("\x41\xb8\xca\x00\x00\x00\x0f\x05"), -1);
	ASSERT_INT(DECODE("\x45\x31\xc0\x0f\x05"), -1);
	ASSERT_INT(DECODE("\x90\x44\x89\xd8\x0f\x05"), -1);
	ASSERT_INT(DECODE("\x4c\x8b\x4c\x24\x08\x0f\x05"), -1);
#endif
}

static void the_kernels_stack_names_the_call(void)
{
#ifdef __x86_64__
	char lines[][40] = { "1000 T ksys_read\n", "1100 T __x64_sys_fdatasync\n",
			     "1100 t __do_sys_other\n", "1200 T vfs_read\n" };
	AUTO(call_finder) struct call_finder finder = { .has_read_kernel = true };
	const struct perf_record sample = { .misc = PERF_RECORD_MISC_KERNEL };
	uint64_t stack[] = { PERF_CONTEXT_KERNEL, 0x1250, 0x1100 };
	struct user_state state = { .kernel_stack = { (char *)stack, sizeof(stack) } };

	for (size_t i = 0; i < LENGTH_OF(lines); i++)
		call_finder_add_symbol(&finder, lines[i]);
	registers_set(&state.registers, REGISTER_AX, (uint64_t)-38); /* ENOSYS */
	ASSERT_TEXT(call_finder_find(&finder, &sample, &state)->name, "read");
	stack[2] = 0x1101;
	ASSERT_TEXT(call_finder_find(&finder, &sample, &state)->name, "fdatasync");
	registers_set(&state.registers, REGISTER_AX, 0);
	CU_ASSERT_PTR_NULL(call_finder_find(&finder, &sample, &state));
#endif
}

static void proc_tells_a_call_a_fault_or_nothing(void)
{
	struct call_in_proc call;

	CU_ASSERT(call_in_proc_parse("202 0x10 0x80 0x2 0x0 0x0 0x0 0x7ff0 0x4010\n", &call));
	CU_ASSERT(call.number == 202 && call.arguments[0] == 0x10 && call.arguments[2] == 2);
	CU_ASSERT(call.sp == 0x7ff0 && call.pc == 0x4010);
	CU_ASSERT(call_in_proc_parse("-1 0x7ff0 0x4010\n", &call) && call.number == -1 &&
		  call.pc == 0x4010);
	CU_ASSERT_FALSE(call_in_proc_parse("running\n", &call));
	CU_ASSERT_FALSE(call_in_proc_parse("0 0x0 0x0 0x0 0x0 0x0 0x0 0x0 0x0\n", &call));
}

SUITE("call_finder", TEST(the_number_is_taken_only_from_an_instruction_that_loads_it),
      TEST(the_kernels_stack_names_the_call), TEST(proc_tells_a_call_a_fault_or_nothing));
