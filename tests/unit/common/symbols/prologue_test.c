#include "common/symbols/prologue.h"
#include "tests/unit/suite.h"

#define CODE(kind, bytes) (&(struct machine_code){ kind, { bytes, sizeof(bytes) - 1 }, 0x1000, 0 })
#define X86(bytes) CODE(MACHINE_X86_64, bytes)
/* push %rbp; mov %rsp,%rbp */
#define FRAME "\x55\x48\x89\xe5"

static void a_frame_is_its_pushes_and_its_room(void)
{
	struct prologue prologue;

	/* push %rbx; sub $0x28,%rsp */
	CU_ASSERT(prologue_read(X86(FRAME "\x53\x48\x83\xec\x28"), &prologue) && !prologue.grows);
	ASSERT_INT(prologue.size, 0x30);
	/* add $-128,%rsp; sub %rax,%rsp */
	CU_ASSERT(prologue_read(X86(FRAME "\x48\x83\xc4\x80\x48\x29\xc4"), &prologue) &&
		  prologue.grows);
	ASSERT_INT(prologue.size, 128);
	CU_ASSERT_FALSE(prologue_read(X86("\x55\x48\x83\xec\x28"), &prologue));
}

static void a_return_address_follows_a_call(void)
{
	uint64_t target;

	CU_ASSERT(prologue_ends_in_call(X86("\x90\x90\xe8\x10\x00\x00\x00"), &target));
	ASSERT_INT(target, 0x1017);
	/* call *%rax; jmp *%rax */
	CU_ASSERT(prologue_ends_in_call(X86("\x90\x90\x90\x90\x90\xff\xd0"), &target) && !target);
	CU_ASSERT_FALSE(prologue_ends_in_call(X86("\x90\x90\x90\x90\x90\xff\xe0"), &target));
}

static void a_spin_loop_is_one_that_passes_a_hint(void)
{
	/* nop; nop; 1: pause; mov (%rdi),%eax; test %eax,%eax; jne 1b; nop; ret */
	const struct machine_code *x86 = X86("\x90\x90\xf3\x90\x8b\x07\x85\xc0\x75\xf8\x90\xc3");
	/* 1: yield; ldr w1,[x0]; cbnz w1,1b; ret */
	const struct machine_code *arm = CODE(
		MACHINE_ARM64, "\x3f\x20\x03\xd5\x01\x00\x40\xb9\xc1\xff\xff\x35\xc0\x03\x5f\xd6");

	for (uint64_t offset = 2; offset <= 8; offset += 2)
		CU_ASSERT(machine_code_is_spinning(x86, 0x1000 + offset));
	CU_ASSERT_FALSE(machine_code_is_spinning(x86, 0x1000));
	CU_ASSERT_FALSE(machine_code_is_spinning(x86, 0x100a));
	CU_ASSERT(machine_code_is_spinning(arm, 0x1008));
	CU_ASSERT_FALSE(machine_code_is_spinning(arm, 0x100c));
}

SUITE("prologue", TEST(a_frame_is_its_pushes_and_its_room), TEST(a_return_address_follows_a_call),
      TEST(a_spin_loop_is_one_that_passes_a_hint));
