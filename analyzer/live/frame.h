/* One second of the live view, as tables: the screen draws them, and the stream prints them. */
#pragma once

#include "analyzer/live/monitor.h"
#include "analyzer/render/table.h"

struct frame {
	int64_t time_ns; /* from the recording's start to the end of this second */
	int64_t dur;	 /* the last frame may be shorter than a second */
	int64_t second;
	double running, runnable;
	struct table *cpus, *threads, *functions;
	struct table *lifecycle, *slow_calls; /* all that the monitor holds, the oldest first */
};

/* Call it after monitor_close_second(). The caller releases the frame with frame_cleanup(). */
struct frame frame_of(const struct monitor *monitor, int64_t ts);
/* Accepts a zeroed frame. */
void frame_cleanup(struct frame *frame);

/* Makes an empty table, to which live_events_add() adds a row for each event. */
struct table *live_events_table(const char *name);
void live_events_add(struct table *table, const struct monitor *monitor,
		     const struct live_event *live_event);
