/*
 * Tells a loop that keeps to a fixed period from one that sleeps for a fixed time. If the former's
 * work is made faster, it only sleeps longer.
 *
 *	period	|work.......|wo.........|workwork...|
 *	sleep	|work.....|wo.....|workwork.....|
 */
#pragma once

#include <stdint.h>

/* A thread's timer sleeps. A zeroed one has none. */
struct cadence {
	int64_t woken_ts, rounds;
	/* The sums of the rounds' lengths and of their sleeps, and of the squares of each. */
	double round_ns, round_squares, sleep_ns, sleep_squares;
};

void cadence_take_sleep(struct cadence *cadence, int64_t end_ts, int64_t slept_ns);
/* The fixed period, or 0. */
int64_t cadence_period_ns(const struct cadence *cadence);
