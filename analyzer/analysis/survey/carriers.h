/*
 * Go's runtime moves goroutines among a process's threads, and parks a thread that has none. Such a
 * wait looks like one for a lock or for a stage, and is neither. Stacks tell which threads those
 * are. So does the runtime's monitor: a process's first thread, which takes fifty naps of 20 us and
 * then doubles them.
 */
#pragma once

#include "analyzer/analysis/survey/survey.h"

/* The naps are counted in a thread's first so many waits. */
#define MONITOR_WAITS 60

/* Takes a sleep that a timer ended, which is the thread's wait of that number. */
static inline void carriers_take_sleep(struct thread_facts *thread, uint32_t number, int64_t dur)
{
	/* With the timer's slack, and the wake-up. */
	if (dur < 200 * NS_PER_US)
		thread->first_naps += number <= MONITOR_WAITS;
	else if (dur >= NS_PER_MS)
		thread->has_backed_off |=
			number <= 2 * MONITOR_WAITS && thread->first_naps >= MONITOR_WAITS * 2 / 3;
}

/* After the children are listed. */
void carriers_find(struct survey *survey);
