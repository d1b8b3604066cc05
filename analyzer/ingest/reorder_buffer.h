/*
 * Holds the latest events of a line-based format, with the bytes that they point to, and lets them
 * out in order of time and CPU. An event may come up to WINDOW_EVENTS late.
 *
 * Text often has only microseconds, and then the file's order knows more than the times do. So of
 * two events at one time that concern the same thread, the first stays first whatever their CPUs.
 */
#pragma once

#include "analyzer/ingest/event.h"
#include "common/base/array.h"
#include "common/base/buffer.h"

#define WINDOW_EVENTS 2000

struct window_slot {
	struct event event;
	uint32_t note; /* for the reader's own use */
	struct buffer bytes;
	ARRAY(struct slice) frames;
};

/* A zeroed window is empty. */
struct window {
	struct window_slot **ring;
	size_t capacity, first, count;
	size_t held_bytes;
	int64_t released_ts;
};

void window_cleanup(struct window *window);

/* An empty slot to fill, for an event of no CPU and no task. Unless it is added, it is used again.
 */
struct window_slot *window_prepare(struct window *window);
/* Adds the prepared slot. False if a later event has already left. */
bool window_add(struct window *window);

/* These use up the prepared slot. They copy all text but `key`, which is a constant. */
void window_add_fact(struct window *window, const char *key, struct slice value);
void window_add_warning(struct window *window, struct slice text);
void window_add_count(struct window *window, enum event_type type, struct slice name,
		      int64_t count);

/* The time of the last event so far. */
int64_t window_latest_ts(const struct window *window);
bool window_is_full(const struct window *window);
/* Removes the earliest event, which is valid until the next window_prepare(). NULL if empty. */
struct window_slot *window_take(struct window *window);
