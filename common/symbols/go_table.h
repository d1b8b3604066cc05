/*
 * A Go program's .gopclntab, as Go has laid it out since 1.18. The runtime needs it, so stripping
 * leaves it: each function's name, and the size of its frame at each instruction.
 */
#pragma once

#include "common/symbols/symbol_table.h"

/* A zeroed one has no functions. */
struct go_table {
	struct slice bytes;
	uint64_t count, text;
	uint64_t names, programs, functions; /* offsets in `bytes` */
	uint8_t instruction_unit;
};

/* Borrows the bytes. */
struct go_table go_table_of(struct slice bytes);
void go_table_add_symbols(const struct go_table *table, struct symbol_table *symbols);
/* How far the function at `address` has moved the stack pointer by then. False if that is unknown.
 */
bool go_table_frame_size(const struct go_table *table, uint64_t address, uint64_t *size);

/* A symbol of a Go program, as its stack traces spell it. The caller frees it. */
char *go_table_source_name(const char *symbol);
