#include "analyzer/derive/lateness.h"

static void keep(void *state, const struct theft *timer)
{
	struct lateness *lateness = state;

	if (lateness->focus->threads[timer->utid].selected)
		*ARRAY_PUSH(lateness->timers) = *timer;
}

static int by_thread_and_time(const void *left, const void *right)
{
	const struct theft *a = left, *b = right;

	return COMPARE(a->utid, b->utid) ?: COMPARE(a->end_ts, b->end_ts);
}

int lateness_read(struct lateness *lateness, struct store *store, const struct focus *focus,
		  struct error *err)
{
	lateness->focus = focus;

	int rc = thefts_read(store, focus_window(focus), THEFTS_BY_TIMERS, keep, lateness, err);

	ARRAY_SORT(lateness->timers, by_thread_and_time);
	return rc;
}

void lateness_cleanup(struct lateness *lateness)
{
	free(lateness->timers.items);
}

/* The timer is the thread's own whose handler was running at the wake-up. */
struct late_timer lateness_search(const struct lateness *lateness, const struct change *woken)
{
	const struct theft wanted = { .end_ts = woken->ts, .utid = woken->utid };
	size_t low = 0, high = lateness->timers.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (by_thread_and_time(&lateness->timers.items[middle], &wanted) < 0)
			low = middle + 1;
		else
			high = middle;
	}

	const struct theft *timer = &lateness->timers.items[low];

	if (low == lateness->timers.count || timer->utid != woken->utid ||
	    timer->end_ts - timer->handler_ns > woken->ts)
		return (struct late_timer){ 0 };

	int64_t late_ns = woken->ts - (timer->end_ts - timer->dur);

	return (struct late_timer){ true, late_ns, MIN(timer->slack_ns, late_ns) };
}
