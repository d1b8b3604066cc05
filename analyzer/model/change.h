/*
 * The model's output: a time-ordered list of changes of state, for threads and for CPUs. A stretch
 * lasts from one change to the next change of the same thread or CPU.
 *
 * A change describes its whole stretch, even what was learnt later: a blocked stretch says what
 * ended it. So one pass from front to back can answer "what are we waiting for right now?".
 *
 *	ts   utid  state     other  source
 *	100  7     SLEEPING  9      task     blocks; thread 9 will wake it
 *	130  7     RUNNABLE  9      task     WOKEN
 *	134  7     RUNNING
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "common/base/compiler.h"

/* These numbers, and those of the sources and flags, are stored in databases. */
enum state {
	STATE_NONE, /* not observed: before birth, after death, beyond the window */
	STATE_RUNNING,
	STATE_RUNNABLE,	 /* R: woken, or it left the CPU while it could run */
	STATE_PREEMPTED, /* R+ */
	STATE_SLEEPING,	 /* S */
	STATE_BLOCKED,	 /* D */
	STATE_IDLE,	 /* I */
	STATE_STOPPED,	 /* T */
	STATE_TRACED,	 /* t */
	STATE_PARKED,	 /* P */
	STATE_UNKNOWN,
	STATE_MOVED, /* a migration to `cpu`; it does not begin a stretch */
	/* A CPU's states; utid is 0. A known CPU on which no thread is running is idle. */
	STATE_CPU_KNOWN,
	STATE_CPU_UNKNOWN,
	STATE_CPU_OFFLINE,
	STATE_COUNT,
};

enum wake_source {
	WAKE_UNKNOWN,
	WAKE_TASK,
	WAKE_TIMER,
	WAKE_DISK,
	WAKE_NETWORK,
	WAKE_IRQ,
	WAKE_SOURCE_COUNT,
};

enum change_flag {
	/* Nothing happened at ts: it is an edge of the recording, of a window or of a gap. */
	CHANGE_CUT = 1,
	/* A RUNNABLE stretch that a wake-up began; `other` and `source` tell whose. */
	CHANGE_WOKEN = 2,
	/* With WOKEN: the thread is new, and `other` made it. */
	CHANGE_BIRTH = 4,
	/* An UNKNOWN stretch: the thread blocked and then ran, with no wake-up seen between. */
	CHANGE_NO_WAKE = 8,
};

#define CHANGE_NO_CPU (-1)
/* Up to this many threads, all that a pass keeps for them stays in the CPU's caches. */
#define CACHED_THREADS 1024

struct change {
	int64_t ts;
	uint32_t utid;
	/*
	 * For WAKE_TASK, the waker. For another source, 0, or a thread that the wake-up leads back
	 * to: the sender of a loopback packet, or the task that was on the CPU where the trace
	 * cannot tell a task from an interrupt (WAKE_UNKNOWN). Only WAKE_TASK has a "waker" in SQL.
	 */
	uint32_t other;
	int16_t cpu; /* where it runs, queues or last ran; may be CHANGE_NO_CPU unless RUNNING */
	/* RUNNING: the priority, or EVENT_NO_PRIORITY. Blocked: wait_site.site_id, or 0. */
	int16_t detail;
	uint8_t state;	/* enum state */
	uint8_t left;	/* enum task_state: how it left its CPU at ts; 0 if it did not */
	uint8_t source; /* enum wake_source: of WOKEN, or of the end of a blocked stretch */
	uint8_t flags;	/* enum change_flag */
	/*
	 * 0, or an id to look up with analyzer/timeline/context.h. A blocked stretch that an
	 * interrupt ended (WAKE_IRQ or WAKE_DISK) has one that names the interrupt, and so has its
	 * WOKEN change. Equal contexts of one recording have equal ids. Do not index an array by
	 * it.
	 */
	uint32_t context;
};

static inline bool state_is_queued(unsigned state)
{
	return state == STATE_RUNNABLE || state == STATE_PREEMPTED;
}

/* Running or runnable. */
static inline bool state_is_active(unsigned state)
{
	return state >= STATE_RUNNING && state <= STATE_PREEMPTED;
}

static inline bool state_is_blocked(unsigned state)
{
	return state >= STATE_SLEEPING && state <= STATE_PARKED;
}

/* The groups of states for which time is totalled. */
enum activity {
	ACTIVITY_NONE, /* STATE_NONE, a migration, or a CPU's change */
	ACTIVITY_RUNNING,
	ACTIVITY_RUNNABLE,
	ACTIVITY_SLEEPING,
	ACTIVITY_IO, /* a D wait for storage */
	ACTIVITY_UNKNOWN,
	ACTIVITY_COUNT,
};

/* Whether `other` was only on the CPU: it woke the thread, or an interrupt did. */
static inline bool change_has_guessed_waker(const struct change *change)
{
	return change->source == WAKE_UNKNOWN && change->other && !(change->flags & CHANGE_BIRTH);
}

static inline bool change_is_io(const struct change *change)
{
	return change->state == STATE_BLOCKED && change->source == WAKE_DISK;
}

static inline enum activity change_activity(const struct change *change)
{
	static const uint8_t activities[STATE_COUNT] = {
		[STATE_RUNNING] = ACTIVITY_RUNNING,    [STATE_RUNNABLE] = ACTIVITY_RUNNABLE,
		[STATE_PREEMPTED] = ACTIVITY_RUNNABLE, [STATE_SLEEPING] = ACTIVITY_SLEEPING,
		[STATE_BLOCKED] = ACTIVITY_SLEEPING,   [STATE_IDLE] = ACTIVITY_SLEEPING,
		[STATE_STOPPED] = ACTIVITY_SLEEPING,   [STATE_TRACED] = ACTIVITY_SLEEPING,
		[STATE_PARKED] = ACTIVITY_SLEEPING,    [STATE_UNKNOWN] = ACTIVITY_UNKNOWN,
	};

	return unlikely(change_is_io(change)) ? ACTIVITY_IO : activities[change->state];
}

/* As in SQL: "Running", "R", "R+", "S", ..., "unknown". NULL for what is no thread's state. */
const char *state_name(unsigned state);
/* As in SQL: "task", "timer", "disk", "network", "irq", "unknown". */
const char *wake_source_name(unsigned source);
/* As sched.end_state, for a change's `left`: "R", "R+", "S", ..., "Z", "X". NULL for 0. */
const char *left_name(unsigned left);
