/* A monitor's seconds, added up by program and cgroup for Prometheus. */
#pragma once

#include "analyzer/live/monitor.h"
#include "analyzer/live/series.h"

/* A zeroed one is empty. */
struct counters {
	struct series_set series;
	ARRAY(char *) cgroups; /* by upid; NULL if it is not known */
};

void counters_cleanup(struct counters *counters);
/* Follows each process's cgroup. Call it after the monitor has taken the event. */
void counters_take(struct counters *counters, const struct monitor *monitor,
		   const struct event *event);
/* Call it after monitor_close_second(). */
void counters_add_second(struct counters *counters, const struct monitor *monitor, int64_t ts);
/* Appends them in Prometheus's text format. */
void counters_print(struct buffer *out, const struct counters *counters,
		    const struct monitor *monitor);
