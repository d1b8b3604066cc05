/*
 * What a stack needs of a program or a library: how to leave each function, and what to call it.
 * Addresses are as linked. All is read at once, so that the module outlives its file.
 */
#pragma once

#include "common/symbols/registers.h"
#include "common/symbols/source_frame.h"
#include "common/symbols/unwind_step.h"

struct code_module;

/* A hash of the file's build id, or 0 if it has none. It reads little of the file. */
uint64_t code_module_build_id(int fd);

/* A descriptor for a copy of the kernel's vDSO, which is the same in every process; or -1. */
int code_module_open_vdso(void);

/*
 * Borrows `fd` for the call. NULL unless it is a 64-bit ELF file. If `fd` may be of a copy, `path`
 * is that of the original, beside which its debug file may lie; or else NULL.
 */
struct code_module *code_module_new(int fd, const char *path);
void code_module_free(struct code_module *module);
DEFINE_AUTO(code_module)

/* The address of the code at that offset in the file. False if it holds no code there. */
bool code_module_address(const struct code_module *module, uint64_t offset, uint64_t *address);
/* As elf_file_bias(). */
bool code_module_bias(const struct code_module *module, uint64_t start, uint64_t length,
		      uint64_t offset, uint64_t *bias);
/* Where the function that holds `address` begins, named or not; or 0. */
uint64_t code_module_function_start(const struct code_module *module, uint64_t address);
/* On arm64: the function that a PLT entry reaches through that slot; or NULL. */
const char *code_module_import(const struct code_module *module, uint64_t slot);
bool code_module_is_go(const struct code_module *module);

/* As call_frame_step(), for a thread that is at `address`. */
enum unwind_step code_module_step(struct code_module *module, uint64_t address,
				  const struct stack_copy *stack, struct registers *registers);
/* Appends at least one frame, as source_lines_find() does. */
void code_module_frames(struct code_module *module, uint64_t address, source_frame_list *out);
/* "lock" or "table+0x40", which the caller frees; or NULL. */
char *code_module_variable(const struct code_module *module, uint64_t address);
