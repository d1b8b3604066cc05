/* What idle CPU time can be blamed on. These are also the kinds of finding. */
#pragma once

#include <stdbool.h>

/* The functions below rely on these groups. */
enum kind {
	/* The path is running. */
	KIND_SERIAL,
	KIND_STRAGGLER,
	KIND_PIPELINE,
	KIND_LOCK,
	KIND_JOB_LIMIT,
	KIND_FORK_STORM,
	/* It is blocked. */
	KIND_IO,
	KIND_SLEEP,
	KIND_EXTERNAL,
	KIND_DEVICE,
	/* It is queued. */
	KIND_STARVED,
	KIND_THROTTLED,
	KIND_PINNED,
	KIND_SPINNING, /* it or others, while threads spin */
	KIND_OVERSUBSCRIBED,
	/* A service's pool is always at work. */
	KIND_SATURATED,
	KIND_STALL, /* or it stands still */
	/* A process's own thread has stopped the others. */
	KIND_PAUSE,
	/* Time that looked like a thread's own: see findings/thieves.h. */
	KIND_INTERRUPTED,
	KIND_STEAL,
	KIND_MEMORY,
	/* No finding has the rest. */
	KIND_BUSY, /* the path runs, and no CPU is unused; or it spins, for nothing known */
	KIND_IDLE, /* a service waits for work, or a selected job is not alive */
	KIND_UNKNOWN,
	KIND_COUNT,
};

#define FINDING_KINDS KIND_BUSY

/* As in SQL. */
const char *kind_name(enum kind kind);
/* What a replay changes in order to price a job's finding of that kind, in words. */
const char *kind_cure(enum kind kind);

static inline bool kind_is_running(enum kind kind)
{
	return kind <= KIND_FORK_STORM;
}

static inline bool kind_is_blocked(enum kind kind)
{
	return kind >= KIND_IO && kind <= KIND_DEVICE;
}

static inline bool kind_is_queued(enum kind kind)
{
	return kind >= KIND_STARVED && kind <= KIND_OVERSUBSCRIBED;
}
