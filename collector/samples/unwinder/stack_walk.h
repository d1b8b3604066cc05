/* Turns a thread's registers and the copy of its stack into named frames. */
#pragma once

#include "collector/samples/unwinder/code_space.h"

/* Set the first two, and zero the rest. */
struct stack_walk {
	struct modules *modules;
	struct sample_writer *writer;
	uint32_t last_late_name;

	/* The outcome of the last walk. */
	ARRAY(uint32_t) frames; /* their numbers in the writer, innermost first */
	bool is_cut, is_spinning;
};

void stack_walk_run(struct stack_walk *walk, struct code_space *space,
		    const struct sample_message *sample, struct slice stack_bytes);
/* "cache_lock", "table+0x40" or "0x55d0c0de1230", which the caller frees. */
char *stack_walk_name_variable(struct stack_walk *walk, const struct code_space *space,
			       uint64_t address);
/* Gives the sample its system call, if the file's code before its program counter tells. */
void stack_walk_name_call(struct stack_walk *walk, const struct code_space *space,
			  struct sample_message *sample);
