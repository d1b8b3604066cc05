/* The profiles that --profile can name, and the kernel events behind each. */
#pragma once

#include "common/base/buffer.h"
#include "common/base/error.h"

enum profile {
	PROFILE_PROCS = 1,
	PROFILE_IO = 2,
	PROFILE_BLOCK = 4,
	PROFILE_SCHEDULER = 8,
	PROFILE_STACKS = 16,
	PROFILE_CODE = 32, /* perf events, and no tracepoint: see collector/samples/sampler.h */
	PROFILE_TIMERS = 64,
	PROFILE_IRQ = 128,
	PROFILE_MEMORY = 256,
	/*
	 * Not for --profile: takes exit statuses from tracepoints if the proc connector is silent.
	 */
	PROFILE_STATUS = 1 << 16,
};

#define PROFILE_DEFAULT (PROFILE_PROCS | PROFILE_IO)

struct profile_event {
	const char *system, *name;
	unsigned profiles;
	/* NULL if nothing can be recorded without the event; empty if only some machines have it.
	 */
	const char *unknown_without;
};

/* Ended by an empty entry. */
extern const struct profile_event profile_events[];

/*
 * Parses a comma-separated list of names. If each has a + or a -, they change *profile; otherwise
 * they replace it. procs is always included.
 */
int profile_parse(const char *list, unsigned *profile, struct error *err);
void profile_format(unsigned profile, struct buffer *out);
