/* Passes a feed's events to a monitor, and cuts them into seconds. */
#pragma once

#include "analyzer/live/feed.h"
#include "analyzer/live/monitor.h"

struct seconds_sink {
	/* The monitor has closed the second that ends at `ts`. */
	void (*second)(void *context, int64_t ts);
	/* The monitor has taken the event. May be NULL. */
	void (*event)(void *context, const struct event *event);
	void *context;
};

/* Takes all that has arrived whole; with `to_the_end`, all that there is. */
int seconds_catch_up(struct feed *feed, struct monitor *monitor, const struct seconds_sink *sink,
		     bool to_the_end, struct error *err);
