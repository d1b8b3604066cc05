/*
 * What a live view shows. A monitor feeds events to the model, and adds the model's steps to the
 * totals of each thread and CPU for the second in progress, and to each open call, with the code
 * that the derivations use for a window. It keeps ten minutes of history and forgets dead threads,
 * so its memory is bounded.
 */
#pragma once

#include "analyzer/derive/call_split.h"
#include "analyzer/derive/totals.h"
#include "analyzer/model/calls.h"
#include "analyzer/model/model.h"

#define MONITOR_SECONDS 600
#define MONITOR_POWERS 40
#define MONITOR_MAX_FUNCTIONS 128
#define MONITOR_RECENT 64

struct live_thread {
	struct totals second;
	int64_t counted_ts; /* the time up to here is in `second`, or was in an earlier one */
	call_split_list open_calls;
};

/* The thread's time in that activity during the second in progress. */
static inline int64_t live_thread_ns(const struct live_thread *thread, enum activity activity)
{
	return (int64_t)thread->second.time[activity];
}

struct live_function {
	char *name;
	int64_t total_ns, max_ns;	    /* in this second */
	uint32_t (*counts)[MONITOR_POWERS]; /* [second % MONITOR_SECONDS][log2 of the duration] */
};

/* An exec, an exit, a call or a return. */
struct live_event {
	int64_t ts, dur; /* dur: of a process or a call that has ended; else EVENT_UNKNOWN */
	const char *kind;
	int32_t pid, tid;
	int32_t status; /* of an exit: as from wait(), or EVENT_UNKNOWN */
	const char *name, *args, *result;
	struct call_split split; /* of a return */
};

typedef ARRAY(struct live_event) live_event_list;

struct monitor {
	struct model *model;
	struct calls *calls;
	ARRAY(struct live_thread) threads; /* by utid */
	ARRAY(struct live_function) functions;
	ARRAY(struct cpu_totals) cpus; /* by number, in this second */
	int64_t second, second_ts; /* this second's number and start; 0 before the recording's */
	int64_t end_ts;		   /* 0 until the recording has stopped */
	double running[MONITOR_SECONDS],
		runnable[MONITOR_SECONDS]; /* by second % MONITOR_SECONDS */
	int64_t lost_events;
	ARRAY(char *) warnings; /* of this second */
	live_event_list recent; /* the latest execs and exits; the list owns their text */
	live_event_list slow;	/* the captured slow calls, owned likewise */

	/* The caller may set these. */
	int64_t duration_ns; /* seconds.h ends the view after this long; 0: with the recording */
	int64_t slower_than_ns, slow_limit; /* with a limit of 0, none are captured */
	void (*follow)(void *context, const struct live_event *live_event);
	void *context;
};

struct monitor *monitor_new(void);
void monitor_free(struct monitor *monitor);
DEFINE_AUTO(monitor)

/* Forgets the slow calls so far, and captures the next `limit` that are slower than that. */
void monitor_capture(struct monitor *monitor, int64_t slower_than_ns, int64_t limit);
void monitor_take(struct monitor *monitor, const struct event *event);
/* Brings the totals up to `ts`, to be shown. Then call monitor_next_second(). */
void monitor_close_second(struct monitor *monitor, int64_t ts);
void monitor_next_second(struct monitor *monitor, int64_t ts);
/* Whether the thread is in the scope, which percept itself never is. */
bool monitor_in_scope(const struct monitor *monitor, uint32_t utid);
