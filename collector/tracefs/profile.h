/* The words of --profile, and the kernel events behind each. */
#pragma once

#include "common/base/buffer.h"
#include "common/base/error.h"

enum profile {
	PROFILE_PROCS = 1,
	PROFILE_IO = 2,
	PROFILE_BLOCK = 4,
	PROFILE_SCHEDULER = 8,
	PROFILE_STACKS = 16,
	/* No word of --profile: exit statuses from tracepoints, where the connector is silent. */
	PROFILE_STATUS = 32,
};

#define PROFILE_DEFAULT (PROFILE_PROCS | PROFILE_IO)

struct profile_event {
	const char *system, *name;
	unsigned profiles;
	const char
		*unknown_without; /* what is unknown without it; NULL if nothing can be recorded */
};

/* Ended by an empty entry. */
extern const struct profile_event profile_events[];

/* Reads words with commas between. procs is always on. */
int profile_parse(const char *list, unsigned *profile, struct error *err);
void profile_format(unsigned profile, struct buffer *out);
