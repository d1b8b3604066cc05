/* The bytes are an assembler's, for the instructions in the comments. */
#include "common/symbols/machine_code.h"

#include <inttypes.h>

#include "tests/unit/common/bytes.h"

/* `expected` has each instruction of note as "ADDRESS:KIND>TARGET" or "ADDRESS:&REFERENCE". */
static void expect(enum machine machine, struct slice bytes, const char *expected)
{
	static const char *const kinds[] = { "",       "return",  "call",    "jump",
					     "branch", "pointer", "computed" };
	AUTO(array) instruction_list instructions = { 0 };
	AUTO(buffer) struct buffer text = { 0 };

	if (!machine_code_decode(&(struct machine_code){ machine, bytes, 0x1000, false },
				 &instructions))
		buffer_add_text(&text, "refused");
	ARRAY_EACH(one, instructions) {
		if (one->kind || one->reference)
			buffer_printf(&text, " %" PRIx64 ":%s", one->address, kinds[one->kind]);
		if (one->target)
			buffer_printf(&text, ">%" PRIx64, one->target);
		if (one->reference)
			buffer_printf(&text, "&%" PRIx64, one->reference);
	}
	ASSERT_TEXT(buffer_text(&text), expected);
}

static void a_returns_byte_inside_an_instruction_is_no_return(void)
{
	/* mov %rax,%rbx; mov $0xc3,%eax; repz ret; bnd ret; ret $8 */
	expect(MACHINE_X86_64, BYTES("\x48\x89\xc3\xb8\xc3\0\0\0\xf3\xc3\xf2\xc3\xc2\x08\0"),
	       " 1008:return 100a:return 100c:return");
}

static void the_kinds_of_jump_are_told_apart(void)
{
	/* je .+2; jmp .+0x42; jmp *8(%rax); notrack jmp *%rax; call .+5; lea 0x20(%rip),%rax */
	expect(MACHINE_X86_64,
	       BYTES("\x74\0\xeb\x40\xff\x60\x08\x3e\xff\xe0\xe8\0\0\0\0\x48\x8d\x05\x20\0\0\0"),
	       " 1000:branch>1002 1002:jump>1044 1004:pointer 1007:computed 100a:call>100f "
	       "100f:&1036");
}

static void code_that_may_hold_data_is_refused(void)
{
	/* ret; and a byte that is no instruction */
	expect(MACHINE_X86_64, BYTES("\xc3\x06"), "refused");
	/* ret; and half of a mov */
	expect(MACHINE_X86_64, BYTES("\xc3\xb8\0"), "refused");
	/* jmp .+3, over a byte that takes the next four for its operand */
	expect(MACHINE_X86_64, BYTES("\xeb\x01\xb8\x90\x90\x90\x90\xc3"), "refused");
	/* lea 1(%rip),%rax; ret; and a table of one byte */
	expect(MACHINE_X86_64, BYTES("\x48\x8d\x05\x01\0\0\0\xc3\xc3"), "refused");
}

static void arm64_is_read_past_a_word_that_is_no_instruction(void)
{
	/* cbz x0,.+8; b .+0x100; .word -1; b.ne .+8; adrp x1,.+0x1000; add x0,x1,#16; br x2; ret */
	expect(MACHINE_ARM64,
	       BYTES("\x40\0\0\xb4\x40\0\0\x14\xff\xff\xff\xff\x41\0\0\x54\x01\0\0\xb0"
		     "\x20\x40\0\x91\x40\0\x1f\xd6\xc0\x03\x5f\xd6"),
	       " 1000:branch>1008 1004:jump>1104 100c:branch>1014 1014:&2010 1018:computed "
	       "101c:return");
}

static bool takes_probe(struct slice bytes)
{
	return machine_code_takes_probe(
		&(struct machine_code){ .machine = MACHINE_X86_64, .bytes = bytes });
}

static void avx_and_locked_instructions_take_no_probe(void)
{
	CU_ASSERT(takes_probe(BYTES("\xf3\x0f\x1e\xfa")));		 /* endbr64 */
	CU_ASSERT(takes_probe(BYTES("\xc4\xe2\x49\xf7\xc7")));		 /* shlx */
	CU_ASSERT_FALSE(takes_probe(BYTES("\xc5\xf9\xeb\xc1")));	 /* vpor */
	CU_ASSERT_FALSE(takes_probe(BYTES("\xc4\xe2\x7d\x78\xc0")));	 /* vpbroadcastb %xmm0 */
	CU_ASSERT_FALSE(takes_probe(BYTES("\x62\xe2\x7d\x28\x7a\xc6"))); /* vpbroadcastb %esi */
	CU_ASSERT_FALSE(takes_probe(BYTES("\x66\xf0\xff\x07")));	 /* lock incw */
}

static void check_store(enum machine machine, struct slice bytes, const char *base,
			const char *value)
{
	instruction_list found = { 0 };

	CU_ASSERT_FATAL(machine_code_decode(&(struct machine_code){ machine, bytes, 0x1000, false },
					    &found));
	CU_ASSERT_STRING_EQUAL(found.items->store.base, base);
	CU_ASSERT_STRING_EQUAL(found.items->store.value, value);
	free(found.items);
}

static void a_store_through_a_register_has_the_kernels_names_for_both(void)
{
	/* mov %rax,(%rbx); mov %r8,0(%r13); mov %eax,(%rbx); mov %rax,8(%rbx) */
	check_store(MACHINE_X86_64, (struct slice){ "\x48\x89\x03", 3 }, "bx", "ax");
	check_store(MACHINE_X86_64, (struct slice){ "\x4d\x89\x45\x00", 4 }, "r13", "r8");
	check_store(MACHINE_X86_64, (struct slice){ "\x89\x03", 2 }, "", "");
	check_store(MACHINE_X86_64, (struct slice){ "\x48\x89\x43\x08", 4 }, "", "");
	/* str x0, [x19]; str x30, [x29]; str w0, [x19] */
	check_store(MACHINE_ARM64, (struct slice){ "\x60\x02\x00\xf9", 4 }, "x19", "x0");
	check_store(MACHINE_ARM64, (struct slice){ "\xbe\x03\x00\xf9", 4 }, "x29", "x30");
	check_store(MACHINE_ARM64, (struct slice){ "\x60\x02\x00\xb9", 4 }, "", "");
}

SUITE("machine_code", TEST(a_store_through_a_register_has_the_kernels_names_for_both),
      TEST(avx_and_locked_instructions_take_no_probe),
      TEST(a_returns_byte_inside_an_instruction_is_no_return),
      TEST(the_kinds_of_jump_are_told_apart), TEST(code_that_may_hold_data_is_refused),
      TEST(arm64_is_read_past_a_word_that_is_no_instruction));
