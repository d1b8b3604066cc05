/* Detects a function whose call rate stays above a limit for a second. A shorter burst passes. */
#pragma once

#include <stdint.h>

/* Start it with the time and the count of calls so far, and the rest zero. */
struct rate_guard {
	int64_t sampled_ns, sampled_hits;
	int64_t hot_ns, hot_hits; /* over the latest consecutive samples above the limit */
};

/* Takes the running count. Yields the calls per second once they stayed above `max_rate`, or 0. */
int64_t rate_guard_sample(struct rate_guard *guard, int64_t now_ns, int64_t hits, int64_t max_rate);
