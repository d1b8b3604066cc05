/* Where perf's records become events, and what all who make them need to know of the recording. */
#pragma once

#include "analyzer/ingest/perf/record.h"
#include "analyzer/ingest/reorder_buffer.h"

struct perfdata_output {
	struct reorder_buffer events;
	int64_t now;
	/* perf reports births and deaths from well before it turns the other events on. */
	bool has_started;
	bool follows_tasks; /* it recorded some tasks, and not whole CPUs */
};

/* An event of the record's task and CPU. Fill it in, then call perfdata_output_add(). */
static inline struct reorder_slot *perfdata_output_begin(struct perfdata_output *output,
							 enum event_type type,
							 const struct perfdata_record *record)
{
	struct reorder_slot *slot = reorder_buffer_prepare(&output->events);

	slot->event.ts = output->now;
	slot->event.type = type;
	if (record) {
		slot->event.context = CONTEXT_TASK;
		slot->event.cpu = record->cpu;
		slot->event.tid = record->tid;
		slot->event.pid = record->pid > 0 ? record->pid : EVENT_UNKNOWN;
	}
	return slot;
}

static inline void perfdata_output_add(struct perfdata_output *output)
{
	reorder_buffer_add(&output->events);
}

/* A copy of `text` that lasts as long as the slot's event. A slot takes only one. */
static inline struct slice perfdata_output_keep(struct reorder_slot *slot, struct slice text)
{
	buffer_add(&slot->bytes, text.data, text.size);
	return buffer_slice(&slot->bytes);
}
