/* The names of a Go program's functions. Its runtime needs them, so stripping leaves them. */
#pragma once

#include "common/symbols/symbol_table.h"

/* Adds the functions in .gopclntab, as Go has laid it out since 1.18. */
void go_table_read(struct slice table, struct symbol_table *symbols);
/* A symbol of a Go program, as its stack traces spell it. The caller frees it. */
char *go_table_source_name(const char *symbol);
