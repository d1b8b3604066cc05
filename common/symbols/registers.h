/* A thread's registers by their DWARF numbers, and a copy of its stack. */
#pragma once

#include <stdint.h>

#include "common/base/slice.h"

#ifdef __aarch64__
enum {
	REGISTER_FP = 29,
	REGISTER_LINK = 30,
	REGISTER_SP = 31,
	REGISTER_PC = 32,
	REGISTER_COUNT,
};
/* Those that a function preserves for its caller: x19 to x29. */
#define REGISTERS_PRESERVED 0x3ff80000ULL
/* The upper bits of a return address may hold a signature. */
#define CODE_ADDRESS_MASK 0xffffffffffffULL
#define CALLS_PUSH_RETURN_ADDRESS false
#else
enum {
	REGISTER_AX,
	REGISTER_DX,
	REGISTER_CX,
	REGISTER_BX,
	REGISTER_SI,
	REGISTER_DI,
	REGISTER_FP,
	REGISTER_SP,
	REGISTER_R8,
	REGISTER_R9,
	REGISTER_R10,
	REGISTER_PC = 16,
	REGISTER_LINK =
		REGISTER_PC, /* there is none; the rules give the return address this number */
	REGISTER_COUNT,
};
/* Those that a function preserves for its caller: rbx, rbp, and r12 to r15. */
#define REGISTERS_PRESERVED 0xf048ULL
#define CODE_ADDRESS_MASK UINT64_MAX
#define CALLS_PUSH_RETURN_ADDRESS true
#endif

struct registers {
	uint64_t values[REGISTER_COUNT];
	uint64_t known; /* a bit for each */
};

static inline bool registers_have(const struct registers *registers, uint64_t number)
{
	return number < REGISTER_COUNT && (registers->known >> number & 1);
}

static inline void registers_set(struct registers *registers, unsigned number, uint64_t value)
{
	registers->values[number] = value;
	registers->known |= 1ULL << number;
}

struct stack_copy {
	uint64_t address;
	struct slice bytes;
};

/* False if the word lies outside the copy. */
static inline bool stack_copy_read(const struct stack_copy *stack, uint64_t address, uint64_t *word)
{
	uint64_t offset = address - stack->address;

	if (offset > stack->bytes.size || stack->bytes.size - offset < sizeof(*word))
		return false;
	memcpy(word, stack->bytes.data + offset, sizeof(*word));
	return true;
}
