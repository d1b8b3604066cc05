/* The words of --profile, and the kernel events behind each. */
#pragma once

#include "collector/settings.h"

#define PROFILE_DEFAULT (PROFILE_PROCS | PROFILE_IO)

struct profile_event {
	const char *system, *name;
	unsigned profiles;
	const char *tells; /* what is unknown without it; NULL if nothing can be recorded */
};

/* Ended by an empty entry. */
extern const struct profile_event profile_events[];

/* Reads words with commas between. procs is always on. */
int profile_parse(const char *list, unsigned *profile, struct error *err);
void profile_format(unsigned profile, struct buffer *out);
