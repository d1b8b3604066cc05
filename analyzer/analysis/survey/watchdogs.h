/*
 * Finds the timers that fire while a thread only waits for its child, such as one that prints
 * "still working". Their sleeps need not be alike, and the wait may go on for much longer:
 *
 *	parent  fork S....t print S................woken
 *	child        work ......................... ends
 *
 * A real sleep before a join looks the same, so such a long wait is a guess.
 */
#pragma once

#include "analyzer/analysis/survey/survey.h"

/* A thread's sleeps since it last started, woke or was woken by another of the focus. */
struct watchdog {
	int64_t start_ts, longest_ns; /* the second is 0 if there are none */
	int64_t running_ns;	      /* the thread's CPU time at start_ts */
	uint32_t sleeps;
};

struct watched_wait {
	uint32_t utid;
	bool outlasts_sleeps; /* its last piece was the longest */
	struct long_wait wait;
};

typedef ARRAY(struct watched_wait) watched_list;

void watchdog_take_sleep(struct watchdog *watchdog, const struct thread_facts *thread,
			 const struct step *step);
/* Takes a wait that a thread ended, after any long wait that it is a part of has been added. */
void watchdog_take_wait(struct watchdog *watchdog, const struct survey *survey,
			const struct step *step, watched_list *found);
/* Adds them to the threads' long waits, once the others are settled. */
void watchdogs_settle(struct survey *survey, watched_list *found);
