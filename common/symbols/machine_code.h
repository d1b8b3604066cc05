/* Decodes one function's instructions, as far as they say where control can go. */
#pragma once

#include <stdint.h>

#include "common/base/array.h"
#include "common/base/error.h"
#include "common/base/slice.h"

enum machine {
	MACHINE_X86_64,
	MACHINE_ARM64,
};

#ifdef __aarch64__
#define MACHINE_NATIVE MACHINE_ARM64
#else
#define MACHINE_NATIVE MACHINE_X86_64
#endif

enum instruction_kind {
	INSTRUCTION_OTHER,
	INSTRUCTION_RETURN,
	INSTRUCTION_CALL,
	INSTRUCTION_JUMP,
	INSTRUCTION_BRANCH,	   /* a conditional jump */
	INSTRUCTION_POINTER_JUMP,  /* through a pointer in memory, so to another function */
	INSTRUCTION_COMPUTED_JUMP, /* to a case of a switch, or to another function */
};

/* A whole register is stored where another points. Both have their names in a uprobe's fetch. */
struct register_store {
	char base[4], value[4]; /* empty for any other instruction */
};

struct instruction {
	uint64_t address;
	uint64_t target;    /* of a direct call, jump or branch; otherwise 0 */
	uint64_t reference; /* an address that it computes or loads from; otherwise 0 */
	uint64_t slot; /* where a pointer jump finds its target, if that is fixed; otherwise 0 */
	enum instruction_kind kind;
	struct register_store store;
	bool is_spin_hint;   /* pause, yield, isb or wfe */
	bool is_vector_only; /* on x86-64: it changes a vector register, and no other */
};

typedef ARRAY(struct instruction) instruction_list;

struct machine_code {
	enum machine machine;
	struct slice bytes;
	uint64_t address;
	bool is_fixed; /* it is always loaded at `address`, so a constant may be an address */
};

/* Without the decoder no code decodes, so ask for it first. Call it from one thread at a time. */
int machine_code_load_decoder(struct error *err);

/*
 * Fills the empty list `out`. False, with the list empty, unless it is certain where each
 * instruction begins: a breakpoint anywhere else would corrupt the program.
 */
bool machine_code_decode(const struct machine_code *code, instruction_list *out);

/*
 * Whether a thread that is about to run the instruction at `address` is spinning: it is at a spin
 * hint or just past one, or on a short loop with no calls that holds one. `code` is the bytes
 * around that address, and may begin in the middle of an instruction.
 */
bool machine_code_is_spinning(const struct machine_code *code, uint64_t address);

/*
 * Whether every kernel can put a uprobe on the instruction that `code` begins with. On x86-64 it
 * silently leaves out a probe on some, and Linux 6.12 and older run others wrongly.
 */
bool machine_code_takes_probe(const struct machine_code *code);
