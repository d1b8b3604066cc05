/* Tells a function that stays too hot for a second from one that has a burst of calls. */
#pragma once

#include <stdint.h>

/* Start it with the time and the count of calls so far, and the rest zero. */
struct rate_guard {
	int64_t sampled_ns, sampled_hits;
	int64_t hot_ns, hot_hits; /* of the unbroken run of hot samples that reaches the last one */
};

/* Takes the running count. Yields the calls per second once they stayed above `max_rate`, or 0. */
int64_t rate_guard_sample(struct rate_guard *guard, int64_t now_ns, int64_t hits, int64_t max_rate);
