/* What the names in an ELF file show of how its code treats the stack. For elf_file.c. */
#pragma once

#include "common/symbols/elf_file.h"

/* Takes each symbol, defined or not, without its version. */
void elf_traits_note_symbol(struct elf_file *file, const char *symbol, uint64_t address);
/* Takes each library that the file needs. `name` may be NULL. */
void elf_traits_note_library(struct elf_file *file, const char *name);
