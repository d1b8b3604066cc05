/* What the instructions that enter a function say of its frame. Only x86-64 is known. */
#pragma once

#include "common/symbols/machine_code.h"

#define PROLOGUE_MAX_CALL_BYTES 7

/*
 * `code` is the start of a function. Gives how far its first instructions put the stack pointer
 * below the frame pointer. False if they set up no frame pointer.
 */
bool prologue_frame_size(const struct machine_code *code, uint64_t *size);

/* Whether `code` ends in a call. *target is where that goes, or 0 if it is through a pointer. */
bool prologue_ends_in_call(const struct machine_code *code, uint64_t *target);
