#include "common/symbols/symbol_table.h"

/* Each leading underscore makes a name worse than this does: "read" is weak, "__read" global. */
#define RANK_LOCAL 1
#define RANK_UNDERSCORE 2
#define RANK_NO_SIZE 1000

void symbol_table_cleanup(struct symbol_table *table)
{
	free(table->symbols.items);
	buffer_cleanup(&table->names);
}

void symbol_table_add(void *context, const char *name, const GElf_Sym *symbol)
{
	struct symbol_table *table = context;
	int type = GELF_ST_TYPE(symbol->st_info);

	if (!name || !*name || !symbol->st_value || symbol->st_shndx == SHN_UNDEF ||
	    (type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_OBJECT) ||
	    table->names.size > INT32_MAX)
		return;
	*ARRAY_PUSH(table->symbols) = (struct table_symbol){
		.address = symbol->st_value,
		.size = symbol->st_size,
		.name = table->names.size,
		.rank = strspn(name, "_") * RANK_UNDERSCORE + (symbol->st_size ? 0 : RANK_NO_SIZE) +
			(GELF_ST_BIND(symbol->st_info) == STB_LOCAL ? RANK_LOCAL : 0),
	};
	buffer_add(&table->names, name, table->keeps_versions ? strlen(name) : strcspn(name, "@"));
	buffer_add_char(&table->names, '\0');
}

bool symbol_table_read(struct symbol_table *table, Elf *elf, GElf_Word type)
{
	GElf_Shdr header;
	GElf_Sym symbol;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		if (!gelf_getshdr(section, &header) || header.sh_type != type)
			continue;

		Elf_Data *data = elf_getdata(section, NULL);

		for (int i = 0; gelf_getsym(data, i, &symbol); i++)
			symbol_table_add(table, elf_strptr(elf, header.sh_link, symbol.st_name),
					 &symbol);
		return true;
	}
	return false;
}

/* Of aliases that rank alike, the shortest is the usual one: "open", and not "open64". */
static int compare_symbols(const void *left, const void *right, void *names)
{
	const struct table_symbol *a = left, *b = right;

	if (a->address != b->address)
		return COMPARE(a->address, b->address);
	if (a->rank != b->rank)
		return COMPARE(a->rank, b->rank);

	const char *a_name = (char *)names + a->name, *b_name = (char *)names + b->name;
	size_t a_size = strlen(a_name), b_size = strlen(b_name);

	return a_size != b_size ? COMPARE(a_size, b_size) : strcmp(a_name, b_name);
}

void symbol_table_sort(struct symbol_table *table)
{
	struct table_symbol *symbols = table->symbols.items;
	size_t kept = 0;

	if (!table->symbols.count)
		return;
	qsort_r(symbols, table->symbols.count, sizeof(*symbols), compare_symbols,
		table->names.data);
	for (size_t i = 0; i < table->symbols.count; i++) {
		const struct table_symbol *last = kept ? &symbols[kept - 1] : NULL;

		/* A label inside a function must not hide the rest of it. */
		if (!last ||
		    (symbols[i].address != last->address &&
		     (symbols[i].size || symbols[i].address - last->address >= last->size)))
			symbols[kept++] = symbols[i];
	}
	table->symbols.count = kept;
}

const char *symbol_table_find(const struct symbol_table *table, uint64_t address, uint64_t *start)
{
	const struct table_symbol *symbol = ARRAY_FLOOR(table->symbols, address, address);

	if (!symbol || address - symbol->address >= MAX(symbol->size, 1))
		return NULL;
	*start = symbol->address;
	return table->names.data + symbol->name;
}
