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
	char *version;	  /* or NULL */
	bool is_global;
	bool is_old_version; /* only programs that were linked long ago call it */
	bool is_indirect;    /* an IFUNC: the address is a resolver's, which chooses the code */
};

struct elf_segment {
	uint64_t address, offset, size;
};

typedef ARRAY(struct elf_segment) elf_segment_list;

struct elf_file {
	/* By address. Of several names for one address, the best known comes first. */
	ARRAY(struct elf_function) functions;
	elf_segment_list code;
	uint64_t entry;
	uint64_t go_start, go_end; /* the code that Go's linker laid out */
	bool is_native;		   /* 64-bit, and for the kind of CPU that percept was built for */
	bool is_library;	   /* other files' code may call it */
	bool is_stripped;
	bool is_go;
	bool has_go_registers; /* its Go code keeps arguments and the goroutine in registers */
	bool loads_libraries;  /* other than the C library */
	bool handles_stacks;   /* it unwinds or switches them, as exceptions and coroutines do */
	bool uses_longjmp;
};

/* Borrows `fd` for the call. `path` is for messages. */
int elf_file_read(int fd, const char *path, struct elf_file **out, struct error *err);
void elf_file_free(struct elf_file *file);
DEFINE_AUTO(elf_file)

/* The demangled name with its parameters, which tells overloads apart. The caller frees it. */
char *elf_function_full_name(const struct elf_function *function);

/* Whether the Go compiler made it. A Go program may hold C and assembly too. */
bool elf_function_is_go(const struct elf_file *file, const struct elf_function *function);

/* Where the code at `address` is in the file. False if there is no code there. */
bool elf_file_offset(const struct elf_file *file, uint64_t address, uint64_t *offset);

/* What was added to the file's addresses when its code at `offset` was mapped at `start`. */
bool elf_file_bias(const struct elf_file *file, uint64_t start, uint64_t length, uint64_t offset,
		   uint64_t *bias);
/* The same for a file's segments of code. */
bool elf_segments_bias(const elf_segment_list *code, uint64_t start, uint64_t length,
		       uint64_t offset, uint64_t *bias);
