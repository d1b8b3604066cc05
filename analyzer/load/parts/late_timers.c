/*
 * Finds how late each timer was that woke the thread that had set it. One that was set for a time
 * already past is late from when it was set.
 */
#include "analyzer/load/load_part.h"
#include "analyzer/timeline/thefts.h"
#include "common/base/units.h"

/* A handler runs within this time of its interrupt's reading of the clock. */
#define MAX_CLOCK_AGE_NS NS_PER_S

struct timer {
	uint32_t utid; /* in the model; 0 if it is not armed, or no thread's */
	int64_t set_ts, due, slack_ns;
};

/* The timer whose handler a CPU is in. */
struct expiry {
	uint32_t utid;
	int64_t due_ts, entered_ts, slack_ns;
};

struct timer_tracker {
	struct theft_writer writer;
	ARRAY(struct timer) timers;
	struct idmap by_id; /* an index into the timers, plus 1 */
	ARRAY(struct expiry) expiries;
};

static void begin(void *state, struct load *load)
{
	((struct timer_tracker *)state)->writer =
		theft_writer_begin(load_store(load), load_recording_id(load), THEFTS_BY_TIMERS);
}

static void set(struct timer_tracker *tracker, const struct model *model, const struct event *event)
{
	uint32_t number = idmap_get(&tracker->by_id, event->timer.id);

	if (!event->timer.id)
		return;
	if (!number) {
		(void)ARRAY_PUSH(tracker->timers);
		idmap_put(&tracker->by_id, event->timer.id, number = tracker->timers.count);
	}
	tracker->timers.items[number - 1] =
		(struct timer){ event->context <= CONTEXT_TASK ? model->cpus.items[event->cpu].utid
							       : 0,
				model->now, event->timer.due, event->timer.slack_ns };
}

static struct expiry expire(struct timer_tracker *tracker, const struct model *model,
			    const struct event *event)
{
	uint32_t number = idmap_get(&tracker->by_id, event->timer.id);

	if (!number)
		return (struct expiry){ 0 };

	struct timer timer = tracker->timers.items[number - 1];
	int64_t age_ns = model->now - event->timer.now;
	/* percept records on CLOCK_MONOTONIC, which is most timers' clock too. */
	bool is_same_clock = model->awaits_start && age_ns >= 0 && age_ns < MAX_CLOCK_AGE_NS;
	int64_t due_ts =
		is_same_clock ? timer.due : model->now - MAX(event->timer.now - timer.due, 0);

	tracker->timers.items[number - 1].utid = 0;
	/* If it is not yet due, it was set again unseen. */
	if (!event->timer.now || timer.due > event->timer.now)
		return (struct expiry){ 0 };
	return (struct expiry){ timer.utid, MAX(due_ts, timer.set_ts), model->now, timer.slack_ns };
}

static void take(void *state, struct load *load, const struct event *event)
{
	struct timer_tracker *tracker = state;
	const struct model *model = load_model(load);

	if ((size_t)event->cpu >= model->cpus.count)
		return;
	if (event->type == EVENT_TIMER_SET)
		set(tracker, model, event);
	if (!tracker->timers.count || event->type == EVENT_TIMER_SET)
		return;
	while (tracker->expiries.count < model->cpus.count)
		(void)ARRAY_PUSH(tracker->expiries);

	struct expiry *expiry = &tracker->expiries.items[event->cpu], ended = *expiry;
	int64_t dur = model->now - ended.due_ts;

	*expiry = event->type == EVENT_TIMER_ENTER ? expire(tracker, model, event)
						   : (struct expiry){ 0 };
	if (event->type == EVENT_LOST) {
		idmap_cleanup(&tracker->by_id);
		tracker->timers.count = 0;
	} else if (event->type == EVENT_TIMER_EXIT && ended.utid && load_is_recording(load) &&
		   model->threads.items[ended.utid].since.ts >= ended.entered_ts) {
		theft_writer_add(&tracker->writer,
				 &(struct theft){ model->now, dur,
						  load_stored_utid(load, ended.utid), event->cpu,
						  .handler_ns = model->now - ended.entered_ts,
						  .slack_ns = MIN(ended.slack_ns, dur) });
	}
}

static int finish(void *state, struct load *load UNUSED, struct error *err)
{
	return theft_writer_finish(&((struct timer_tracker *)state)->writer, err);
}

static void cleanup(void *state)
{
	struct timer_tracker *tracker = state;

	theft_writer_cleanup(&tracker->writer);
	free(tracker->timers.items);
	idmap_cleanup(&tracker->by_id);
	free(tracker->expiries.items);
}

const struct load_part late_timers_load_part = {
	.events = EVENT_BIT(EVENT_TIMER_SET) | EVENT_BIT(EVENT_TIMER_ENTER) |
		  EVENT_BIT(EVENT_TIMER_EXIT) | EVENT_BIT(EVENT_LOST),
	.size = sizeof(struct timer_tracker),
	.begin = begin,
	.event = take,
	.finish = finish,
	.cleanup = cleanup,
};
