#include "analyzer/live/seconds.h"

#include "common/base/units.h"

/* A last part of a second that is shorter than this is left out. */
#define LEAST_SECOND_NS (100 * NS_PER_MS)

static void end_second(struct monitor *monitor, const struct seconds_sink *sink, int64_t ts)
{
	monitor_close_second(monitor, ts);
	sink->second(sink->context, ts);
	monitor_next_second(monitor, ts);
}

int seconds_catch_up(struct feed *feed, struct monitor *monitor, const struct seconds_sink *sink,
		     bool to_the_end, struct error *err)
{
	const struct event *event;
	int64_t until_ts;
	int rc = feed_refill(feed, &until_ts, err);

	until_ts = to_the_end ? INT64_MAX : until_ts;
	while (rc >= 0 && (rc = feed_next(feed, until_ts, &event, err)) > 0) {
		while (monitor->second_ts && !monitor->end_ts && event_type_is_timed(event->type) &&
		       event->ts > monitor->second_ts + NS_PER_S)
			end_second(monitor, sink, monitor->second_ts + NS_PER_S);
		monitor_take(monitor, event);
		if (sink->event)
			sink->event(sink->context, event);
	}
	while (!to_the_end && !monitor->end_ts && monitor->second_ts &&
	       until_ts >= monitor->second_ts + NS_PER_S)
		end_second(monitor, sink, monitor->second_ts + NS_PER_S);
	if (to_the_end && monitor->end_ts &&
	    (!monitor->second || monitor->end_ts - monitor->second_ts >= LEAST_SECOND_NS))
		end_second(monitor, sink, monitor->end_ts);
	return rc;
}
