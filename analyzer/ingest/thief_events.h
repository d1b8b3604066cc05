/* The kernel's events for timers, for the CPU's own interrupts and for reclaim, in any format. */
#pragma once

#include "analyzer/ingest/event.h"

/* An event whose name tells all that is needed. */
struct thief_event {
	const char *kernel_name;
	enum event_type type;
	enum reclaim_kind reclaim;
	const char *vector;
};

/* NULL if it is none of them. */
const struct thief_event *thief_event_find(struct slice kernel_name);
void thief_event_fill(const struct thief_event *known, struct event *event);

/*
 * Fills an EVENT_TIMER_SET, for a timer that is due from `time` to `latest`; or an
 * EVENT_TIMER_ENTER at `time`. The id is a hash, so that exports show no address of the kernel's.
 */
static inline void event_set_timer(struct event *event, uint64_t address, int64_t time,
				   int64_t latest)
{
	bool is_set = event->type == EVENT_TIMER_SET;

	time = time > 0 ? time : 0;
	event->timer.id = address ? (int64_t)(address * 0x9e3779b97f4a7c15ULL >> 24) + 1 : 0;
	event->timer.now = is_set ? 0 : time;
	event->timer.due = is_set ? time : 0;
	event->timer.slack_ns = is_set && latest > time ? latest - time : 0;
}
