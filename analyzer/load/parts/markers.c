#include "analyzer/load/load_part.h"
#include "analyzer/store/rows.h"

static void begin(void *state, struct load *load)
{
	*(struct rows **)state =
		rows_new(load_store(load), "marker", "recording_id, ts, kind, text, data, utid");
}

static void take(void *state, struct load *load, const struct event *event)
{
	struct rows *rows = *(struct rows **)state;
	bool is_mark = event->type == EVENT_MARK;
	struct slice text = event->mark.text.data ? event->mark.text : slice_of("");

	/* A recording of ours has a note of its start too, in case the marker is lost. */
	if (!load_is_recording(load) ||
	    (event->type == EVENT_START && load_model(load)->awaits_start &&
	     event->ts != load_model(load)->start.ts))
		return;
	rows_integer(rows, load_recording_id(load));
	rows_integer(rows, load_model(load)->now);
	rows_text(rows, is_mark ? "user" : event->type == EVENT_START ? "start" : "stop");
	rows_slice(rows, is_mark ? text : slice_of(NULL));
	rows_blob(rows, is_mark ? event->mark.data : slice_of(NULL));
	rows_id(rows, load_utid(load, is_mark ? event->mark.tid : event->tid));
}

static int finish(void *state, struct load *load UNUSED, struct error *err)
{
	return rows_finish(*(struct rows **)state, err);
}

static void cleanup(void *state)
{
	rows_free(*(struct rows **)state);
}

const struct load_part markers_load_part = {
	.events = EVENT_BIT(EVENT_START) | EVENT_BIT(EVENT_STOP) | EVENT_BIT(EVENT_MARK),
	.size = sizeof(struct rows *),
	.begin = begin,
	.event = take,
	.finish = finish,
	.cleanup = cleanup,
};
