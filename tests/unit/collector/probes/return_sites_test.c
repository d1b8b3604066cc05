/* The code under test is in this program. Each place of note has a symbol from the assembler. */
#include "collector/probes/return_sites.h"

#include "collector/probes/binary.h"
#include "tests/unit/suite.h"

#ifdef __aarch64__
#define JUMP "b "
#define BRANCH "b.ne "
#define CALL "bl "
#define JUMP_TO_REGISTER "br x0"
#else
#define JUMP "jmp "
#define BRANCH "jne "
#define CALL "call "
#define JUMP_TO_REGISTER "jmp *%rax"
#endif

#define AT(name) "\n.type " name ", %function\n" name ": "
#define FUNCTION(name, body) \
	__asm__(".pushsection .text" AT(name) body "\n.size " name ", . - " name "\n.popsection")

/* clang-format off */
FUNCTION("split", BRANCH "split.cold" AT("warm") "nop" AT("warm_end") "ret");
FUNCTION("split.cold", BRANCH "warm" AT("cold_end") "ret");
FUNCTION("forwards", "nop" AT("maybe") BRANCH "middle" AT("stays") "ret");
FUNCTION("middle", "nop" AT("surely") JUMP "last");
FUNCTION("last", "ret");
FUNCTION("loops", "nop" AT("again") BRANCH "loops" AT("done") "ret");
FUNCTION("escapes", JUMP_TO_REGISTER);
FUNCTION("intrudes", BRANCH "warm" AT("own_end") "ret");
FUNCTION("runtime.morestack_test", "ret");
FUNCTION("checks", BRANCH "1f; nop;" BRANCH "1f" AT("checked") "nop;" BRANCH "2f; 2:" AT("go_end") "ret;"
	 "1:" CALL "runtime.morestack_test;" JUMP "checks");
__asm__(".pushsection .text" AT("sizeless") "ret\n.popsection");
#ifdef __x86_64__
#define AVX "vpor %xmm1, %xmm0, %xmm0;"
FUNCTION("vector", AVX "vzeroupper" AT("scalar") "nop" AT("vector_end") "ret");
FUNCTION("to_vector", JUMP "vector");
FUNCTION("vector_loop", "nop;" BRANCH "vector_loop;" AVX "ret");
#endif
/* clang-format on */

static uint64_t address_of(const struct elf_file *elf, const char *symbol)
{
	ARRAY_EACH(function, elf->functions)
		if (strcmp(function->symbol, symbol) == 0)
			return function->address;
	abort();
}

static const char *symbol_at(const struct elf_file *elf, uint64_t address)
{
	ARRAY_EACH(function, elf->functions)
		if (function->address == address)
			return function->symbol;
	return "?";
}

/* `expected` has the entry, and each site with the initials of its roles. */
static void expect(const char *name, struct return_sites_options options, const char *expected)
{
	AUTO(binary) struct binary *self = NULL;

	CU_ASSERT_FATAL(binary_open("/proc/self/exe", &self, &(struct error){ 0 }) == 0);

	AUTO(elf_code) struct elf_code *code = elf_code_new(self->fd, self->elf);
	AUTO(return_sites) struct return_sites sites = { 0 };
	AUTO(buffer) struct buffer text = { 0 };

	return_sites_find(code, address_of(self->elf, name), options, &sites);
	buffer_add_text(&text, symbol_at(self->elf, sites.entry));
	ARRAY_EACH(site, sites.list) {
		buffer_printf(&text, " %s:", symbol_at(self->elf, site->address));
		for (size_t role = 0; role < 4; role++)
			if (site->roles & 1U << role)
				buffer_add_char(&text, "ASJR"[role]);
		if (site->target)
			buffer_printf(&text, ">%s", symbol_at(self->elf, site->target));
	}
	buffer_printf(&text, "%s%s", sites.has_unseen_exit ? " unseen" : "",
		      sites.is_unreadable ? " unreadable" : "");
	ASSERT_TEXT(buffer_text(&text), expected);
}

static const struct return_sites_options plain;

static void a_cold_part_is_the_functions_own(void)
{
	expect("split", plain, "split warm_end:R cold_end:R");
}

static void tail_calls_are_followed_to_their_returns(void)
{
	expect("forwards", plain,
	       "forwards maybe:J>middle stays:SR middle:A surely:J>last last:AR");
}

static void a_loop_to_the_first_instruction_is_marked(void)
{
	expect("loops", plain, "loops again:J>loops done:SR");
}

static void a_filter_needs_a_site_at_the_entry(void)
{
	expect("last", (struct return_sites_options){ .has_filter = true }, "last last:AR");
}

static void what_cannot_be_followed_is_reported(void)
{
	expect("escapes", plain, "escapes escapes:A unseen");
	expect("intrudes", plain, "intrudes own_end:R unseen");
	expect("sizeless", plain, "sizeless sizeless:A unreadable");
}

static void no_probe_goes_on_an_avx_instruction(void)
{
#ifdef __x86_64__
	expect("vector", plain, "scalar vector_end:R");
	expect("to_vector", plain, "to_vector to_vector:A unseen");
	expect("vector_loop", plain, "vector_loop vector_loop:A unreadable");
#endif
}

static void a_go_call_begins_after_the_check_of_its_stack(void)
{
	expect("checks", (struct return_sites_options){ .is_go = true }, "checked go_end:R");
}

SUITE("return_sites", TEST(a_cold_part_is_the_functions_own),
      TEST(tail_calls_are_followed_to_their_returns),
      TEST(a_loop_to_the_first_instruction_is_marked), TEST(a_filter_needs_a_site_at_the_entry),
      TEST(what_cannot_be_followed_is_reported), TEST(no_probe_goes_on_an_avx_instruction),
      TEST(a_go_call_begins_after_the_check_of_its_stack));
