/* One second of the live view, as tables: the screen draws them, and the stream prints them. */
#pragma once

#include "analyzer/live/tally.h"
#include "analyzer/render/table.h"

struct frame {
	int64_t time_ns, dur; /* when the second ended, since the start; and its length */
	int64_t second;
	double running, runnable;
	struct table *cpus, *threads, *functions;
	struct table *lifecycle, *slow_calls; /* all that the tally holds, the oldest first */
};

/* After tally_close_second(). */
struct frame frame_of(const struct tally *tally, int64_t ts);
/* Accepts a zeroed frame. */
void frame_cleanup(struct frame *frame);

struct table *live_events_table(const char *name);
void live_events_add(struct table *table, const struct tally *tally,
		     const struct live_event *live_event);
