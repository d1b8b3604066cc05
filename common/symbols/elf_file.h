/*
 * The functions of a program or a shared library: from its symbol table, its dynamic symbols, and
 * its separate debug file.
 */
#pragma once

#include <stdint.h>

#include "common/base/array.h"
#include "common/base/error.h"

struct elf_function {
	uint64_t address; /* as linked */
	uint64_t size;	  /* 0 if not known */
	char *symbol;	  /* as the linker spells it, with no version */
	char *name;	  /* demangled, with no parameters and no Rust hash */
	bool is_global;
};

struct elf_segment {
	uint64_t address, offset, size;
};

struct elf_file {
	/* By address. Of several names for one address, the best known comes first. */
	ARRAY(struct elf_function) functions;
	ARRAY(struct elf_segment) code;
	uint64_t entry;
	bool is_native;	 /* 64-bit, and for the kind of CPU that percept was built for */
	bool is_library; /* other files' code may call it */
	bool is_stripped;
	bool is_go;
	bool unwinds; /* it throws or catches exceptions, or panics */
};

/* Borrows `fd` for the call. `path` is for messages. */
int elf_file_read(int fd, const char *path, struct elf_file **out, struct error *err);
void elf_file_free(struct elf_file *file);
DEFINE_AUTO(elf_file)

/* The demangled name with its parameters, which tells overloads apart. The caller frees it. */
char *elf_function_full_name(const struct elf_function *function);

/* Where the code at `address` is in the file. False if there is no code there. */
bool elf_file_offset(const struct elf_file *file, uint64_t address, uint64_t *offset);

/* What was added to the file's addresses when its code at `offset` was mapped at `start`. */
bool elf_file_bias(const struct elf_file *file, uint64_t start, uint64_t length, uint64_t offset,
		   uint64_t *bias);
