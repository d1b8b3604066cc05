#include "common/symbols/go_table.h"

#include "common/base/cursor.h"
#include "common/symbols/symbol_name.h"

#define MAGIC_GO_1_18 0xfffffff0
#define MAGIC_GO_1_20 0xfffffff1
#define ASSEMBLY_SUFFIX ".abi0"

static struct cursor cursor_at(struct slice table, uint64_t offset)
{
	struct cursor in = cursor_of(table, false);

	cursor_bytes(&in, offset);
	return in;
}

/* The index has each function's offset in the code and in the table, and then the code's end. */
void go_table_read(struct slice table, struct symbol_table *symbols)
{
	struct cursor in = cursor_of(table, false);
	uint32_t magic = cursor_u32(&in);

	cursor_u32(&in); /* padding, and the sizes of an instruction and a pointer */

	uint64_t count = cursor_u64(&in);

	cursor_u64(&in); /* the number of files */

	uint64_t text = cursor_u64(&in), names = cursor_u64(&in);

	cursor_bytes(&in, 3 * sizeof(uint64_t)); /* the offsets of units, files and lines */

	uint64_t functions = cursor_u64(&in);
	struct cursor index = cursor_at(table, functions);
	uint32_t start = cursor_u32(&index);

	if (in.overrun || !text || (magic != MAGIC_GO_1_18 && magic != MAGIC_GO_1_20))
		return;
	for (; count && !index.overrun; count--) {
		struct cursor function = cursor_at(table, functions + cursor_u32(&index));
		uint32_t end = cursor_u32(&index);

		cursor_u32(&function); /* its offset in the code, again */

		struct cursor name = cursor_at(table, names + cursor_u32(&function));

		if (!index.overrun && !function.overrun && end > start)
			symbol_table_add(symbols, cursor_string(&name),
					 &(GElf_Sym){ .st_info = GELF_ST_INFO(STB_GLOBAL, STT_FUNC),
						      .st_shndx = SHN_ABS,
						      .st_value = text + start,
						      .st_size = end - start });
		start = end;
	}
}

char *go_table_source_name(const char *symbol)
{
	const char *dot = strrchr(symbol, '.');

	return dot && strcmp(dot, ASSEMBLY_SUFFIX) == 0 ? mem_copy(symbol, dot - symbol)
							: symbol_name(symbol);
}
