#include "analyzer/live/seconds.h"

#include <sys/param.h>

#include "common/base/units.h"

/* A last part of a second that is shorter than this is left out. */
#define LEAST_SECOND_NS (100 * NS_PER_MS)

static void end_second(struct monitor *monitor, const struct seconds_sink *sink, int64_t ts)
{
	monitor_close_second(monitor, ts);
	sink->second(sink->context, ts);
	monitor_next_second(monitor, ts);
}

/*
 * Every event up to `ts` has been taken. On a busy machine the recorder stops some time after its
 * duration, which must not give the view another second.
 */
static void pass_time(struct monitor *monitor, const struct seconds_sink *sink, int64_t ts)
{
	if (!monitor->second_ts || monitor->end_ts)
		return;

	int64_t limit_ts =
		monitor->duration_ns ? monitor->model->start.ts + monitor->duration_ns : INT64_MAX;

	while (MIN(ts, limit_ts) >= monitor->second_ts + NS_PER_S)
		end_second(monitor, sink, monitor->second_ts + NS_PER_S);
	if (ts >= limit_ts)
		monitor->end_ts = limit_ts;
}

int seconds_catch_up(struct feed *feed, struct monitor *monitor, const struct seconds_sink *sink,
		     bool to_the_end, struct error *err)
{
	const struct event *event;
	int64_t until_ts;
	int rc = feed_refill(feed, &until_ts, err);

	until_ts = to_the_end ? INT64_MAX : until_ts;
	while (rc >= 0 && (rc = feed_next(feed, until_ts, &event, err)) > 0) {
		if (event_type_is_timed(event->type))
			pass_time(monitor, sink, event->ts - 1);
		monitor_take(monitor, event);
		if (sink->event)
			sink->event(sink->context, event);
	}
	if (!to_the_end)
		pass_time(monitor, sink, until_ts);
	if (to_the_end && monitor->end_ts &&
	    (!monitor->second || monitor->end_ts - monitor->second_ts >= LEAST_SECOND_NS))
		end_second(monitor, sink, monitor->end_ts);
	return rc;
}
