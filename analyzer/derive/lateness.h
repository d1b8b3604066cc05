/* How late the timers were that woke the threads of the focus. Needs --profile timers. */
#pragma once

#include "analyzer/derive/focus.h"
#include "analyzer/timeline/thefts.h"
#include "analyzer/timeline/walk.h"

struct lateness {
	const struct focus *focus;
	ARRAY(struct theft) timers; /* by thread, and then by time */
};

struct late_timer {
	bool is_known;
	int64_t late_ns;  /* from when it was due until the wake-up */
	int64_t slack_ns; /* the part of that which the thread's timer slack allowed */
};

/* `lateness` is zeroed, and borrows the focus. */
int lateness_read(struct lateness *lateness, struct store *store, const struct focus *focus,
		  struct error *err);
void lateness_cleanup(struct lateness *lateness);
struct late_timer lateness_search(const struct lateness *lateness, const struct change *woken);

/* Of the timer that began a stretch in the queue. It is zeroed if none did, or that is not known.
 */
static inline struct late_timer lateness_find(const struct lateness *lateness,
					      const struct change *queued)
{
	if (!lateness->timers.count || queued->source != WAKE_TIMER ||
	    !(queued->flags & CHANGE_WOKEN))
		return (struct late_timer){ 0 };
	return lateness_search(lateness, queued);
}
