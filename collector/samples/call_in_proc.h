/* /proc/TID/syscall: where a blocked thread is. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct call_in_proc {
	long number; /* -1 outside a system call, as in a page fault; the arguments are then 0 */
	uint64_t arguments[3];
	uint64_t sp, pc;
};

/* False for a thread that is running, or that has no user code. */
bool call_in_proc_parse(const char *text, struct call_in_proc *out);
