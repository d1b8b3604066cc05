#include "analyzer/ingest/reorder_buffer.h"

/* Long lines make the window shorter, not bigger. */
#define MAX_HELD_BYTES ((size_t)16 << 20)
#define MAX_KEPT_BYTES 4096

static struct window_slot **place(const struct window *window, size_t index)
{
	return &window->ring[(window->first + index) & (window->capacity - 1)];
}

static void release_memory(struct window_slot *slot)
{
	buffer_cleanup(&slot->bytes);
	free(slot->frames.items);
	memset(&slot->frames, 0, sizeof(slot->frames));
}

void window_cleanup(struct window *window)
{
	for (size_t i = 0; i < window->capacity; i++) {
		release_memory(window->ring[i]);
		free(window->ring[i]);
	}
	free(window->ring);
}

static void grow(struct window *window)
{
	size_t capacity = MAX(2 * window->capacity, 16);
	struct window_slot **ring = mem_new(capacity, sizeof(*ring));

	for (size_t i = 0; i < capacity; i++)
		ring[i] = i < window->capacity ? *place(window, i) : mem_new(1, sizeof(**ring));
	free(window->ring);
	window->ring = ring;
	window->capacity = capacity;
	window->first = 0;
}

struct window_slot *window_prepare(struct window *window)
{
	if (unlikely(window->count == window->capacity))
		grow(window);
	struct window_slot *slot = *place(window, window->count);

	if (unlikely(slot->bytes.capacity > MAX_KEPT_BYTES))
		release_memory(slot);
	buffer_truncate(&slot->bytes, 0);
	slot->frames.count = 0;
	slot->event =
		(struct event){ .cpu = EVENT_NO_CPU, .tid = EVENT_UNKNOWN, .pid = EVENT_UNKNOWN };
	memset(&slot->event.call, 0, sizeof(slot->event) - offsetof(struct event, call));
	return slot;
}

/* The thread, other than the one on the CPU, whose story the event is a part of; or 0. */
static int32_t other_thread(const struct event *event)
{
	switch (event->type) {
	case EVENT_SWITCH:
		return event->sched_switch.next_tid;
	case EVENT_WAKING:
	case EVENT_WAKEUP:
	case EVENT_WAKEUP_NEW:
		return event->wake.tid;
	case EVENT_MIGRATE:
		return event->migrate.tid;
	case EVENT_FORK:
		return event->fork.child_tid;
	default:
		return 0;
	}
}

static bool concerns(const struct event *event, int32_t tid)
{
	return tid > 0 && (event->tid == tid || other_thread(event) == tid);
}

static bool overtakes(const struct event *event, const struct event *ahead)
{
	if (event->ts != ahead->ts)
		return event->ts < ahead->ts;
	return event->cpu != EVENT_NO_CPU && event->cpu < ahead->cpu &&
	       !concerns(ahead, event->tid) && !concerns(ahead, other_thread(event));
}

bool window_add(struct window *window)
{
	size_t at = window->count;
	struct window_slot *slot = *place(window, at);

	if (!event_type_is_timed(slot->event.type))
		slot->event.ts = window_latest_ts(window);
	if (slot->event.ts < window->released_ts)
		return false;
	for (; at && overtakes(&slot->event, &(*place(window, at - 1))->event); at--)
		*place(window, at) = *place(window, at - 1);
	*place(window, at) = slot;
	window->count++;
	window->held_bytes += slot->bytes.size;
	return true;
}

static struct event *prepare_with(struct window *window, enum event_type type, struct slice *text)
{
	struct window_slot *slot = window_prepare(window);

	buffer_add(&slot->bytes, text->data, text->size);
	*text = buffer_slice(&slot->bytes);
	slot->event.type = type;
	return &slot->event;
}

void window_add_fact(struct window *window, const char *key, struct slice value)
{
	struct event *event = prepare_with(window, EVENT_FACT, &value);

	event->fact.key = slice_of(key);
	event->fact.value = value;
	window_add(window);
}

void window_add_warning(struct window *window, struct slice text)
{
	struct event *event = prepare_with(window, EVENT_WARNING, &text);

	event->fact.value = text;
	window_add(window);
}

void window_add_count(struct window *window, enum event_type type, struct slice name, int64_t count)
{
	struct event *event = prepare_with(window, type, &name);

	event->count.name = name;
	event->count.count = count;
	window_add(window);
}

int64_t window_latest_ts(const struct window *window)
{
	return window->count ? (*place(window, window->count - 1))->event.ts : window->released_ts;
}

bool window_is_full(const struct window *window)
{
	return window->count > WINDOW_EVENTS || window->held_bytes > MAX_HELD_BYTES;
}

struct window_slot *window_take(struct window *window)
{
	if (!window->count)
		return NULL;
	struct window_slot *slot = *place(window, 0);

	window->first++;
	window->count--;
	window->held_bytes -= slot->bytes.size;
	window->released_ts = slot->event.ts;
	return slot;
}
