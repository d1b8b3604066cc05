/*
 * Pairs the entries and returns of traced functions, and the beginnings and ends of spans, thread
 * by thread. Memory follows the calls that are open, so it serves a live view as well as a load.
 */
#pragma once

#include "analyzer/ingest/event.h"
#include "common/base/cleanup.h"

/* How many calls one thread can have open. Past that, some are reported as unfinished. */
#define CALLS_MAX_DEPTH 1024

struct call {
	int64_t id;	   /* from 1, in order of entry */
	int64_t parent_id; /* the call that was open around it, or 0 */
	int64_t ts;
	int64_t dur; /* EVENT_UNKNOWN: its return was not seen */
	int32_t tid;
	uint32_t thread; /* what calls_feed() was given with the entry */
	uint32_t depth;	 /* from 0 */
	bool is_span;
	bool is_recursive; /* within another call of the same function */
	struct slice function, caller, args, result;
};

/* Any function may be NULL. A call and its text are valid until the function returns. */
struct calls_sink {
	void (*entered)(void *context, const struct call *call);
	/* Once for each call, returned or not, unless its result failed --where. */
	void (*ended)(void *context, const struct call *call);
	/* In place of ended(), for a call whose result failed --where. */
	void (*rejected)(void *context, const struct call *call);
	void *context;
};

struct calls;

struct calls *calls_new(struct calls_sink sink);
void calls_free(struct calls *calls);
DEFINE_AUTO(calls)

/* Takes every event of the stream. `thread` and `process` are the caller's numbers for event->tid.
 */
void calls_feed(struct calls *calls, const struct event *event, uint32_t thread, uint32_t process);
/* Ends the calls that are still open, as unfinished. */
void calls_finish(struct calls *calls);
