/* The system calls in which a thread is likely to be found, and what each waits on. */
#pragma once

#include "common/base/slice.h"

enum call_target {
	TARGET_NONE,
	TARGET_FUTEX,	   /* the first argument is its address */
	TARGET_DESCRIPTOR, /* the first argument */
	TARGET_FCNTL,	   /* the same, if the second is a command that waits for a lock */
	TARGET_POLL,	   /* an array of descriptors, and their count */
	TARGET_PID,	   /* wait4()'s first argument */
	TARGET_WAITID,	   /* a kind of id, and the id */
};

struct system_call {
	long number;
	const char *name;
	enum call_target target;
	const char *operation; /* or NULL */
};

/* Both yield NULL for a call that is not listed. */
const struct system_call *system_call_numbered(long number);
const struct system_call *system_call_named(const char *name);
