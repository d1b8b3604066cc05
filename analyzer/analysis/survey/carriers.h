/*
 * Go's runtime moves goroutines among a process's threads, and parks a thread that has none. Such a
 * wait looks like one for a lock or for a stage, and is neither. Stacks tell which threads those
 * are. So does the runtime's monitor, which is a process's first thread. Each time that it is
 * roused, it takes naps of 20 us, and after fifty it doubles them, up to 10 ms.
 */
#pragma once

#include "analyzer/analysis/survey/survey.h"

/* With the timer's slack, and the wake-up. */
#define SHORT_NAP_NS (200 * NS_PER_US)
#define LONGEST_NAP_NS (10 * NS_PER_MS)
/* Of the fifty, a busy machine makes some longer. */
#define LEAST_NAPS 40
/* The first naps are counted in a thread's first so many waits. */
#define MONITOR_WAITS 60

/* Takes a sleep that a timer ended, which is the thread's wait of that number. */
static inline void carriers_take_sleep(struct naps *naps, uint32_t number, int64_t dur)
{
	if (dur < SHORT_NAP_NS) {
		naps->first += number <= MONITOR_WAITS;
		naps->short_count++;
		naps->in_row += naps->in_row < LEAST_NAPS;
		naps->last_ns = 0;
		return;
	}
	naps->long_count++;
	naps->longest_count += dur >= LONGEST_NAP_NS && dur < LONGEST_NAP_NS + NS_PER_MS;
	naps->began_so |=
		dur >= NS_PER_MS && number <= 2 * MONITOR_WAITS && naps->first >= LEAST_NAPS;
	if (naps->last_ns && (2 * dur < 3 * naps->last_ns || 2 * dur > 5 * naps->last_ns))
		naps->in_row = 0;
	naps->has_doubled |= naps->in_row == LEAST_NAPS && naps->last_ns && dur >= 2 * NS_PER_MS;
	naps->last_ns = dur;
}

/* After the children are listed. */
void carriers_find(struct survey *survey);
