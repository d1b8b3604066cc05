/* What the instructions that enter a function say of its frame. Only x86-64 is known. */
#pragma once

#include "common/symbols/machine_code.h"

#define PROLOGUE_MAX_CALL_BYTES 7

struct prologue {
	uint64_t size; /* how far it puts the stack pointer below the frame pointer */
	bool grows;    /* by alloca(), or to align the stack, so that this is only the least */
};

/* `code` is the start of a function. False if it sets up no frame pointer. */
bool prologue_read(const struct machine_code *code, struct prologue *out);

/* Whether `code` ends in a call. *target is where that goes, or 0 if it is through a pointer. */
bool prologue_ends_in_call(const struct machine_code *code, uint64_t *target);
