#include "common/symbols/go_table.h"

#include "common/base/cursor.h"
#include "common/symbols/symbol_name.h"

#define MAGIC_GO_1_18 0xfffffff0
#define MAGIC_GO_1_20 0xfffffff1
#define ASSEMBLY_SUFFIX ".abi0"
/* The index has each function's offsets in the code and in the table, and then the code's end. */
#define INDEX_ENTRY_BYTES 8

struct go_function {
	uint64_t start, end;
	uint32_t name, frame_sizes; /* offsets among the names and among the programs */
};

static struct cursor cursor_at(const struct go_table *table, uint64_t offset)
{
	struct cursor in = cursor_of(table->bytes, false);

	cursor_bytes(&in, offset);
	return in;
}

struct go_table go_table_of(struct slice bytes)
{
	struct go_table table = { .bytes = bytes };
	struct cursor in = cursor_of(bytes, false);
	uint32_t magic = cursor_u32(&in);

	cursor_u16(&in); /* padding */
	table.instruction_unit = cursor_u8(&in);
	cursor_u8(&in); /* the size of a pointer */
	table.count = cursor_u64(&in);
	cursor_u64(&in); /* the number of files */
	table.text = cursor_u64(&in);
	table.names = cursor_u64(&in);
	cursor_bytes(&in, 2 * sizeof(uint64_t)); /* the offsets of the units and the files */
	table.programs = cursor_u64(&in);
	table.functions = cursor_u64(&in);
	if (in.overrun || !table.text || table.count > bytes.size / INDEX_ENTRY_BYTES ||
	    (magic != MAGIC_GO_1_18 && magic != MAGIC_GO_1_20))
		table.count = 0;
	return table;
}

/* A damaged one is empty. */
static struct go_function function_at(const struct go_table *table, uint64_t number)
{
	struct cursor index = cursor_at(table, table->functions + number * INDEX_ENTRY_BYTES);
	struct go_function function = { .start = table->text + cursor_u32(&index) };
	struct cursor in = cursor_at(table, table->functions + cursor_u32(&index));

	function.end = table->text + cursor_u32(&index);
	cursor_u32(&in); /* its offset in the code, again */
	function.name = cursor_u32(&in);
	cursor_u64(&in); /* the size of its arguments, and the place of its deferred calls */
	function.frame_sizes = cursor_u32(&in);
	if (index.overrun || in.overrun || function.end < function.start)
		function.end = function.start;
	return function;
}

void go_table_add_symbols(const struct go_table *table, struct symbol_table *symbols)
{
	for (uint64_t number = 0; number < table->count; number++) {
		struct go_function function = function_at(table, number);
		struct cursor name = cursor_at(table, table->names + function.name);

		if (function.end > function.start)
			symbol_table_add(symbols, cursor_string(&name),
					 &(GElf_Sym){ .st_info = GELF_ST_INFO(STB_GLOBAL, STT_FUNC),
						      .st_shndx = SHN_ABS,
						      .st_value = function.start,
						      .st_size = function.end - function.start });
	}
}

/* A program is pairs of varints: a zigzag change to the value, from -1, and how long that holds. */
static bool run_program(const struct go_table *table, const struct go_function *function,
			uint64_t address, uint64_t *value)
{
	struct cursor in = cursor_at(table, table->programs + function->frame_sizes);
	uint64_t reached = function->start;

	*value = UINT64_MAX;
	while (reached <= address) {
		uint64_t change = cursor_varint(&in);

		if (!change)
			return false;
		*value += change & 1 ? ~(change >> 1) : change >> 1;
		reached += cursor_varint(&in) * table->instruction_unit;
	}
	return *value <= INT32_MAX;
}

bool go_table_frame_size(const struct go_table *table, uint64_t address, uint64_t *size)
{
	for (uint64_t low = 0, high = table->count; low < high;) {
		uint64_t middle = low + (high - low) / 2;
		struct go_function function = function_at(table, middle);

		if (address < function.start)
			high = middle;
		else if (address >= function.end)
			low = middle + 1;
		else
			return function.frame_sizes && run_program(table, &function, address, size);
	}
	return false;
}

char *go_table_source_name(const char *symbol)
{
	const char *dot = strrchr(symbol, '.');

	return dot && strcmp(dot, ASSEMBLY_SUFFIX) == 0 ? mem_copy(symbol, dot - symbol)
							: symbol_name(symbol);
}
