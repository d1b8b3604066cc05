/* /proc/TID/syscall: where a blocked thread is. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct call_in_proc {
	long number; /* -1 outside a system call, as in a page fault; the arguments are then 0 */
	uint64_t arguments[3];
	uint64_t sp, pc;
};

/* Yields a descriptor for call_in_proc_read(), or -1 with errno. */
int call_in_proc_open(int32_t pid, int32_t tid);
/* These are false for a thread that is running, or that has no user code. */
bool call_in_proc_read(int fd, struct call_in_proc *out);
bool call_in_proc_parse(const char *text, struct call_in_proc *out);
