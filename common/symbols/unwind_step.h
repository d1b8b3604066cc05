/* What became of an attempt to find a function's caller. */
#pragma once

enum unwind_step {
	UNWIND_CALLER,	    /* the program counter is now a return address */
	UNWIND_INTERRUPTED, /* it is now the instruction that a signal came before */
	UNWIND_ROOT,	    /* there is no caller */
	UNWIND_NO_RULES,    /* the file does not describe this code */
	UNWIND_NEEDS_FP,    /* the rules start from the frame pointer, which is not known */
	UNWIND_NEEDS_LINK,  /* the return address is in the link register, which is not known */
	UNWIND_FAILED,	    /* they lead beyond the copy of the stack, or cannot be followed */
};
