/*
 * The steps that only arm64 needs. There a call leaves its return address in the link register, and
 * a function that calls others saves it with the frame pointer, as a "frame record".
 */
#pragma once

#include "collector/samples/unwinder/code_place.h"

/*
 * For code that has no rules: leaves a signal's trampoline, or a function that has made no frame
 * record, such as a PLT entry. Otherwise UNWIND_NO_RULES.
 */
enum unwind_step arm64_frames_step(struct modules *modules, const struct code_space *space,
				   const struct code_place *place, const struct stack_copy *stack,
				   struct registers *registers);

/*
 * For a function whose return address is in a link register that /proc does not tell. Sets that
 * register if the stack names the caller, and the caller has just one call of this function.
 */
bool arm64_frames_find_link(struct modules *modules, const struct code_space *space,
			    const struct code_place *place, const struct stack_copy *stack,
			    struct registers *registers);

/*
 * For when that fails. If the caller must be in the C library too, this points the frame pointer at
 * that caller's frame record.
 */
bool arm64_frames_find_caller_record(const struct code_place *place, const struct stack_copy *stack,
				     struct registers *registers);
