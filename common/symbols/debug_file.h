/*
 * The separate debug file of a stripped program or library. libdwfl finds it on this machine, by
 * build id or by .gnu_debuglink. No debuginfod server is ever asked, whatever DEBUGINFOD_URLS says.
 */
#pragma once

#include <gelf.h>

typedef void debug_symbol_visitor(void *context, const char *name, const GElf_Sym *symbol);

/*
 * Visits each symbol of the debug file that belongs to `elf`, which is open as `fd`. Without such a
 * file, it visits the symbols that libdwfl finds in `elf` itself, .gnu_debugdata included. Borrows
 * both for the call.
 */
void debug_file_visit_symbols(Elf *elf, int fd, debug_symbol_visitor *visit, void *context);

/* A descriptor for the debug file that belongs to `elf`, or -1. `own_path` may be NULL, for that of
 * `fd`. */
int debug_file_open(Elf *elf, int fd, const char *own_path);

/*
 * A descriptor for the file that .gnu_debuglink names, or -1. It is for an `elf` that has kept a
 * symbol table, past which libdwfl does not look.
 */
int debug_file_open_linked(Elf *elf, int fd);
