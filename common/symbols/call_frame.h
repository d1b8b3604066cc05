/*
 * One step of unwinding: from a function's registers to its caller's. libdw finds the rules for an
 * address, and they are applied here. libdwfl could do both, but only with a session for each
 * process, which would read each file again for each of a build's thousands of compilers.
 */
#pragma once

#include <elfutils/libdw.h>

#include "common/symbols/registers.h"
#include "common/symbols/unwind_step.h"

/* Unless the outcome is a caller, the registers stay as they were. */
enum unwind_step call_frame_step(Dwarf_Frame *rules, const struct stack_copy *stack,
				 struct registers *registers);
