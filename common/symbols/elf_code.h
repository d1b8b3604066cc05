/* The code of an ELF file: where its functions begin and end, named or not, and what they hold. */
#pragma once

#include "common/symbols/elf_file.h"
#include "common/symbols/machine_code.h"

struct elf_code;

struct code_range {
	uint64_t address, size;
	const char *symbol; /* NULL if only the unwinder's table knows of it */
};

typedef ARRAY(struct code_range) code_range_list;

/* Borrows both, which must outlive it. The file must be native. */
struct elf_code *elf_code_new(int fd, const struct elf_file *file);
void elf_code_free(struct elf_code *code);
DEFINE_AUTO(elf_code)

/* The function, or the separate part of one, that holds `address`. Its size is 0 if none does. */
struct code_range elf_code_range_at(const struct elf_code *code, uint64_t address);

/* As machine_code_decode(). */
bool elf_code_decode(const struct elf_code *code, struct code_range range, instruction_list *out);

/* As machine_code_takes_probe(). */
bool elf_code_takes_probe(const struct elf_code *code, uint64_t address);

/* If there is a PLT entry at `address` for a function of this same file, that function; else 0. */
uint64_t elf_code_stub_target(const struct elf_code *code, uint64_t address);

/* Adds the functions that an IFUNC's resolver names, any of which it may choose. It is never run.
 */
void elf_code_implementations(const struct elf_code *code, uint64_t resolver, code_range_list *out);
