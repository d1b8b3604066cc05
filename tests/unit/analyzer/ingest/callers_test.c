#include "analyzer/ingest/callers.h"
#include "tests/unit/common/bytes.h"

#define PROGRAM 0
#define LIBRARY 1
#define PLUGIN 2

static void add_symbols(struct callers *callers, uint32_t object, struct slice symbols)
{
	callers_add(callers,
		    &(struct probe_note){ PROBE_NOTE_SYMBOLS, object, .symbols = symbols });
}

/* In the process that has the program at 0x5000. */
static void add_mapping(struct callers *callers, uint32_t object, uint64_t bias)
{
	callers_add(callers, &(struct probe_note){ PROBE_NOTE_MAPPING, object,
						   .mapping = { PROGRAM, 0x5000, bias } });
}

static void a_return_address_belongs_to_the_function_before_it(void)
{
	AUTO(callers) struct callers *callers = callers_new();

	add_symbols(callers, PROGRAM, BYTES("100 10 main\000100 10 alias\000110 10 serve\0"));
	CU_ASSERT_PTR_NULL(callers_find(callers, PROGRAM, 0x5000, 0x5100));
	ASSERT_TEXT(callers_find(callers, PROGRAM, 0x5000, 0x5110), "main");
	ASSERT_TEXT(callers_find(callers, PROGRAM, 0x5000, 0x5111), "serve");
	CU_ASSERT_PTR_NULL(callers_find(callers, PROGRAM, 0x5000, 0x5121));
}

static void a_library_is_used_only_where_it_alone_was_mapped(void)
{
	AUTO(callers) struct callers *callers = callers_new();

	add_symbols(callers, LIBRARY, BYTES("200 10 qsort\0"));
	add_symbols(callers, PLUGIN, BYTES("200 10 render\0"));
	add_mapping(callers, LIBRARY, 0x9000);
	ASSERT_TEXT(callers_find(callers, PROGRAM, 0x5000, 0x9208), "qsort");
	CU_ASSERT_PTR_NULL(callers_find(callers, PROGRAM, 0x6000, 0x9208));
	add_mapping(callers, PLUGIN, 0x9000);
	CU_ASSERT_PTR_NULL(callers_find(callers, PROGRAM, 0x5000, 0x9208));
}

SUITE("callers", TEST(a_return_address_belongs_to_the_function_before_it),
      TEST(a_library_is_used_only_where_it_alone_was_mapped));
