#include "collector/tracefs/uprobe_definition.h"
#include "common/base/cleanup.h"
#include "common/tracefile/probe_note.h"
#include "tests/unit/suite.h"

#ifdef __aarch64__
#define FROM "%lr"
#define ARG1 "%x0"
#define ARG2 "%x1"
#define ARG7 "%x6"
#else
#define FROM "$stack0"
#define ARG1 "%di"
#define ARG2 "%si"
#define ARG7 "$stack1"
#endif

static char *fetches(enum uprobe_side side, const char *text)
{
	struct buffer out = { 0 };
	struct signature signature;

	ASSERT_INT(signature_parse(text, &signature, &(struct error){ 0 }), 0);
	uprobe_add_fetches(&out, side, &(struct uprobe_point){ 0 }, &signature);
	return buffer_take(&out);
}

static void an_entry_fetches_its_arguments_by_the_calling_convention(void)
{
	AUTO(mem) char *two = fetches(UPROBE_ENTRY, "(int,str):long");
	AUTO(mem) char *seven = fetches(UPROBE_ENTRY, "(int,int,int,int,int,int,long)");

	ASSERT_TEXT(two, "sp=%sp:x64 from=" FROM ":x64 arg1=" ARG1 ":s32 arg2=+0(" ARG2
			 "):string arg2_at=" ARG2 ":x64");
	ASSERT_TEXT(strrchr(seven, ' '), " arg7=" ARG7 ":s64");
}

static void a_return_fetches_a_result_only_if_there_is_one(void)
{
	AUTO(mem)
	char *with = fetches(UPROBE_RETURN, "(int):long"),
	     *without = fetches(UPROBE_RETURN, "(int)");

	ASSERT_TEXT(with, "sp=%sp:x64 result=$retval:s64");
	ASSERT_TEXT(without, "sp=%sp:x64");
}

static void a_site_that_is_no_return_reads_no_result(void)
{
	AUTO(buffer) struct buffer out = { 0 };

	uprobe_add_fetches(&out, UPROBE_RETURN,
			   &(struct uprobe_point){ .roles = SITE_JUMP, .target = 0x1040 },
			   &(struct signature){ .result = VALUE_LONG });
	ASSERT_TEXT(buffer_text(&out), "sp=%sp:x64 site=\\4:u8 to=\\0x1040:x64 result=\\0:s64");
}

/* 0xbf9cf968 is the published FNV-1a hash of "foobar". */
static void names_end_in_the_hash_of_the_instance(void)
{
	AUTO(mem) char *group = uprobe_group_name("foobar");
	AUTO(mem) char *entry = uprobe_event_name(group, UPROBE_ENTRY, "f.isra.0", 3);
	AUTO(mem) char *exit = uprobe_event_name(group, UPROBE_RETURN, "f", 12);
	AUTO(mem) char *dash = uprobe_group_name("a-b"), *dot = uprobe_group_name("a.b");

	ASSERT_TEXT(group, "foobar_bf9cf968");
	ASSERT_TEXT(entry, "call_f_isra_0_bf9cf968_3");
	ASSERT_TEXT(exit, "return_f_bf9cf968_12");
	CU_ASSERT_STRING_NOT_EQUAL(dash, dot);
}

static void any_symbol_gives_a_name_that_the_kernel_takes(void)
{
	AUTO(mem) char *group = uprobe_group_name("percept-4194304-ffffffff");
	uint64_t seed = 1;

	CU_ASSERT(slice_starts_with(slice_of(group), "percept_4194304_ffffffff_"));
	for (int run = 0; run < 500; run++) {
		char symbol[200] = { 0 };

		for (size_t i = random_below(&seed, sizeof(symbol)); i-- > 0;)
			symbol[i] = (char)(1 + random_below(&seed, 255));

		AUTO(mem) char *name = uprobe_event_name(group, UPROBE_RETURN, symbol, UINT32_MAX);

		CU_ASSERT(strlen(name) <= 63);
		ASSERT_INT(
			strspn(name,
			       "_0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"),
			strlen(name));
	}
}

SUITE("uprobe_definition", TEST(an_entry_fetches_its_arguments_by_the_calling_convention),
      TEST(a_return_fetches_a_result_only_if_there_is_one),
      TEST(a_site_that_is_no_return_reads_no_result), TEST(names_end_in_the_hash_of_the_instance),
      TEST(any_symbol_gives_a_name_that_the_kernel_takes));
