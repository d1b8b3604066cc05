/*
 * A timer's sleep is idle time, unless it is a part of a request. That shows when the thread has a
 * backlog, and so never waits for a request:
 *
 *	worker  sleep, reply, sleep, reply, sleep, reply ...
 *
 * Threads that only write a log line at each tick do the same. So the replies must go to a process
 * that has sent requests. A wait for a process that the thread has just called is judged likewise.
 */
#pragma once

#include "analyzer/analysis/survey/survey.h"

/* A wait for a lock or a queue of its own process, or a call between two sleeps, ends no run, if it
 * is under this part of a round.
 */
#define BRIEF_WAIT_PARTS 10

enum sleep_use {
	SLEEP_IDLE,
	SLEEP_DOUBTFUL, /* the pattern is there, but no request was seen */
	SLEEP_IN_REQUEST,
};

struct sleep_verdict {
	enum sleep_use use;
	int64_t until_ts; /* a sleep that outlasts the others by far is a timeout, and idle from
			     then */
	bool is_call;
	bool is_for_permit; /* see permits.h */
};

struct request_sleeps;

struct request_sleeps *request_sleeps_new(const struct survey *survey);
void request_sleeps_free(struct request_sleeps *sleeps);

/* Takes each step to a change with CHANGE_WOKEN, of any thread. */
void request_sleeps_take_wake(struct request_sleeps *sleeps, const struct step *step);
/* Takes the start of each wait of the focus that no obstruction explains. */
struct sleep_verdict request_sleeps_judge(struct request_sleeps *sleeps,
					  const struct change *stretch);
