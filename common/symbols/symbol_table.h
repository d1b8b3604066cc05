/*
 * Finds the function or the variable at an address. Unlike common/symbols/elf_file.h it demangles
 * nothing, so that a program with 100,000 symbols is read in milliseconds. A zeroed table is empty.
 */
#pragma once

#include <gelf.h>

#include "common/base/array.h"
#include "common/base/buffer.h"

struct table_symbol {
	uint64_t address, size;
	uint32_t name; /* an offset in `names` */
	uint32_t rank; /* of several names for one address, the lowest is the best known */
};

struct symbol_table {
	ARRAY(struct table_symbol) symbols;
	struct buffer names;
	bool keeps_versions; /* a Go name may hold an @ */
};

void symbol_table_cleanup(struct symbol_table *table);

/* A debug_symbol_visitor, whose context is the table. It takes only functions and variables. */
void symbol_table_add(void *context, const char *name, const GElf_Sym *symbol);
/* Adds the file's table of that type: SHT_SYMTAB or SHT_DYNSYM. False if it has none. */
bool symbol_table_read(struct symbol_table *table, Elf *elf, GElf_Word type);
/* Call it after the last addition. */
void symbol_table_sort(struct symbol_table *table);

/* The name of the symbol that covers `address`, with its own address in *start; or NULL. */
const char *symbol_table_find(const struct symbol_table *table, uint64_t address, uint64_t *start);
