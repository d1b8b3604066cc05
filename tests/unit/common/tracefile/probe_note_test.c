#include "common/tracefile/probe_note.h"
#include "tests/unit/common/bytes.h"

static void a_function_comes_back_unless_its_note_is_cut(void)
{
	struct probe_note probe = { PROBE_NOTE_FUNCTION, 2,
				    .function = { 10, 11, 0x1040, 8, "f", "(int)", "" } },
			  back;
	AUTO(buffer) struct buffer bytes = { 0 };
	struct note note = probe_note_pack(&probe, &bytes);

	CU_ASSERT_FATAL(probe_note_unpack(&note, &back));
	ASSERT_INT(back.object, 2);
	ASSERT_INT(back.function.return_id, 11);
	ASSERT_INT(back.function.address, 0x1040);
	ASSERT_INT(back.function.popped, 8);
	ASSERT_TEXT(back.function.signature, "(int)");
	note.bytes.size--;
	CU_ASSERT_FALSE(probe_note_unpack(&note, &back));
}

static bool unpacks(struct note note)
{
	struct probe_note probe;

	return probe_note_unpack(&note, &probe);
}

static void numbers_out_of_range_are_refused(void)
{
	CU_ASSERT(unpacks(
		(struct note){ .value_count = 5, .values = { PROBE_NOTE_MAPPING, 1023, 1023 } }));
	CU_ASSERT(!unpacks(
		(struct note){ .value_count = 5, .values = { PROBE_NOTE_MAPPING, 1024, 0 } }));
	CU_ASSERT(!unpacks(
		(struct note){ .value_count = 5, .values = { PROBE_NOTE_MAPPING, 0, 1024 } }));
	CU_ASSERT(
		!unpacks((struct note){ .value_count = 3, .values = { PROBE_NOTE_LIMIT, 0, -1 } }));
	CU_ASSERT(
		!unpacks((struct note){ .value_count = 2, .values = { PROBE_NOTE_FUNCTION, 0 } }));
	CU_ASSERT(!unpacks((struct note){ .value_count = 2, .values = { 99, 0 } }));
}

static void a_symbols_name_may_hold_spaces(void)
{
	AUTO(buffer) struct buffer bytes = { 0 };
	struct probe_symbol symbol = { 0xabc0, 0x20, "operator new" };

	probe_symbol_add(&bytes, &symbol);

	struct slice rest = buffer_slice(&bytes);

	ASSERT_BYTES(rest, BYTES("abc0 20 operator new\0"));
	symbol = (struct probe_symbol){ 0 };
	CU_ASSERT(probe_symbol_next(&rest, &symbol) && symbol.address == 0xabc0 &&
		  symbol.size == 0x20);
	ASSERT_TEXT(symbol.name, "operator new");
	CU_ASSERT_FALSE(probe_symbol_next(&rest, &symbol));
}

static void a_mapping_keeps_all_the_bits_of_its_biases(void)
{
	struct probe_note probe = { PROBE_NOTE_MAPPING, 2, .mapping = { 1, 0x5000, UINT64_MAX } },
			  back;
	AUTO(buffer) struct buffer bytes = { 0 };
	struct note note = probe_note_pack(&probe, &bytes);

	CU_ASSERT_FATAL(probe_note_unpack(&note, &back));
	ASSERT_INT(back.mapping.probed_object, 1);
	ASSERT_INT(back.mapping.probed_bias, 0x5000);
	CU_ASSERT(back.mapping.bias == UINT64_MAX);
}

SUITE("probe_note", TEST(a_function_comes_back_unless_its_note_is_cut),
      TEST(numbers_out_of_range_are_refused), TEST(a_symbols_name_may_hold_spaces),
      TEST(a_mapping_keeps_all_the_bits_of_its_biases));
