/*
 * Finds a frame pointer that a sample lacks. /proc tells only a sleeping thread's stack pointer and
 * program counter, and a function that was compiled at -O0, or that calls alloca(), cannot be left
 * with those alone.
 */
#pragma once

#include "collector/samples/unwinder/code_place.h"

/* Sets the frame pointer of the function at `place`, which has a site. False if it is not found. */
bool frame_search_run(struct modules *modules, const struct code_space *space,
		      const struct code_place *place, const struct stack_copy *stack,
		      struct registers *registers);
