/*
 * Holds the latest events of a line-based format, with the bytes that they point to, and lets them
 * out in order of time and CPU. An event may come up to REORDER_EVENTS late.
 *
 * Text often has only microseconds, so the file's order is more exact than its times. Two events
 * that have the same time and concern the same thread keep that order, whatever their CPUs.
 */
#pragma once

#include "analyzer/ingest/event.h"
#include "common/base/array.h"
#include "common/base/buffer.h"

#define REORDER_EVENTS 2000

struct reorder_slot {
	struct event event;
	uint32_t state_code; /* a switch's prev_state, until task_state.h has decoded it */
	struct buffer bytes;
	ARRAY(struct slice) frames;
};

/* A zeroed reorder buffer is empty. */
struct reorder_buffer {
	struct reorder_slot **ring;
	size_t capacity, first, count;
	size_t held_bytes;
	int64_t released_ts;
};

void reorder_buffer_cleanup(struct reorder_buffer *reorder);

/*
 * An empty slot to fill, whose event has no CPU and no task. If it is not added, the next call
 * gives the same slot.
 */
struct reorder_slot *reorder_buffer_prepare(struct reorder_buffer *reorder);
/* Adds the prepared slot. False if a later event has already left. */
bool reorder_buffer_add(struct reorder_buffer *reorder);

/* These use up the prepared slot. They copy all text but `key`, which is a constant. */
void reorder_buffer_add_fact(struct reorder_buffer *reorder, const char *key, struct slice value);
void reorder_buffer_add_warning(struct reorder_buffer *reorder, struct slice text);
void reorder_buffer_add_count(struct reorder_buffer *reorder, enum event_type type,
			      struct slice name, int64_t count);

/* The time of the last event so far. */
int64_t reorder_buffer_latest_ts(const struct reorder_buffer *reorder);
bool reorder_buffer_is_full(const struct reorder_buffer *reorder);
/* Removes the earliest event, valid until the next slot is prepared. NULL if there is none. */
struct reorder_slot *reorder_buffer_take(struct reorder_buffer *reorder);
