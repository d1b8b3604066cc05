/* A tally's seconds, added up by program and cgroup for Prometheus. */
#pragma once

#include "analyzer/live/series.h"
#include "analyzer/live/tally.h"

/* A zeroed one is empty. */
struct counters {
	struct series_set series;
	ARRAY(char *) cgroups; /* by upid; NULL if it is not known */
};

void counters_cleanup(struct counters *counters);
/* Follows each process's cgroup. Call it after the tally has taken the event. */
void counters_take(struct counters *counters, const struct tally *tally, const struct event *event);
/* Call it after tally_close_second(). */
void counters_add_second(struct counters *counters, const struct tally *tally, int64_t ts);
/* Appends them in Prometheus's text format. */
void counters_print(struct buffer *out, const struct counters *counters, const struct tally *tally);
