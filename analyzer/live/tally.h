/*
 * The live view's counters. A tally feeds events to the model and adds the model's steps to totals
 * for the second in progress. It keeps ten minutes of history and forgets dead threads, so its
 * memory is bounded.
 */
#pragma once

#include "analyzer/model/calls.h"
#include "analyzer/model/model.h"

#define TALLY_SECONDS 600
#define TALLY_POWERS 40
#define TALLY_MAX_FUNCTIONS 128
#define TALLY_RECENT 64
#define TALLY_DELAY_BUCKETS 13

/* The longest wait in each bucket but the last. */
extern const int64_t tally_delay_limits_ns[TALLY_DELAY_BUCKETS - 1];

/* A time, split by what the thread was doing. */
struct time_split {
	int64_t ns[ACTIVITY_COUNT];
};

struct thread_tally {
	int64_t counted_ts;				  /* `total` includes the time up to here */
	struct time_split total;			  /* since the thread was first seen */
	struct time_split at_second_start;		  /* `total` when this second began */
	int64_t switches, delays, delay_ns, max_delay_ns; /* in this second */
	uint32_t delay_counts[TALLY_DELAY_BUCKETS];	  /* likewise */
	ARRAY(struct time_split) at_entries; /* `total` at the entry of each open call, by depth */
};

/* The thread's time in that activity during the second in progress. */
static inline int64_t thread_tally_ns(const struct thread_tally *thread, enum activity activity)
{
	return thread->total.ns[activity] - thread->at_second_start.ns[activity];
}

struct function_tally {
	char *name;
	int64_t total_ns, max_ns;	  /* in this second */
	uint32_t (*counts)[TALLY_POWERS]; /* [second % TALLY_SECONDS][log2 of the duration] */
};

/* An exec, an exit, a call or a return. */
struct live_event {
	int64_t ts, dur; /* dur: of a process or a call that has ended; else EVENT_UNKNOWN */
	const char *kind;
	int32_t pid, tid;
	int32_t status; /* of an exit: as from wait(), or EVENT_UNKNOWN */
	const char *name, *args, *result;
	struct time_split split; /* of a return */
};

typedef ARRAY(struct live_event) live_event_list;

struct tally {
	struct model *model;
	struct calls *calls;
	ARRAY(struct thread_tally) threads; /* by utid */
	ARRAY(struct function_tally) functions;
	ARRAY(int64_t) busy_ns;	   /* by CPU, in this second */
	int64_t second, second_ts; /* this second's number and start; 0 before the recording's */
	int64_t end_ts;		   /* 0 until the recording has stopped */
	double running[TALLY_SECONDS], runnable[TALLY_SECONDS]; /* by second % TALLY_SECONDS */
	int64_t lost_events;
	ARRAY(char *) warnings; /* of this second */
	live_event_list recent; /* the latest execs and exits; the list owns their text */
	live_event_list slow;	/* the captured slow calls, owned likewise */

	/* The caller may set these. */
	int64_t slower_than_ns, slow_limit; /* with a limit of 0, none are captured */
	void (*follow)(void *context, const struct live_event *live_event);
	void *context;
};

struct tally *tally_new(void);
void tally_free(struct tally *tally);
DEFINE_AUTO(tally)

/* Forgets the slow calls so far, and captures the next `limit` that are slower than that. */
void tally_capture(struct tally *tally, int64_t slower_than_ns, int64_t limit);
void tally_take(struct tally *tally, const struct event *event);
/* Brings the totals up to `ts`, to be shown. Then call tally_next_second(). */
void tally_close_second(struct tally *tally, int64_t ts);
void tally_next_second(struct tally *tally, int64_t ts);
/* Whether the thread is in the scope, which percept itself never is. */
bool tally_in_scope(const struct tally *tally, uint32_t utid);
