#include "analyzer/ingest/reorder_buffer.h"

/* With long lines the buffer holds fewer events, so that its memory stays bounded. */
#define MAX_HELD_BYTES ((size_t)16 << 20)
#define MAX_KEPT_BYTES 4096

static struct reorder_slot **place(const struct reorder_buffer *reorder, size_t index)
{
	return &reorder->ring[(reorder->first + index) & (reorder->capacity - 1)];
}

static void release_memory(struct reorder_slot *slot)
{
	buffer_cleanup(&slot->bytes);
	free(slot->frames.items);
	memset(&slot->frames, 0, sizeof(slot->frames));
}

void reorder_buffer_cleanup(struct reorder_buffer *reorder)
{
	for (size_t i = 0; i < reorder->capacity; i++) {
		release_memory(reorder->ring[i]);
		free(reorder->ring[i]);
	}
	free(reorder->ring);
}

static void grow(struct reorder_buffer *reorder)
{
	size_t capacity = MAX(2 * reorder->capacity, 16);
	struct reorder_slot **ring = mem_new(capacity, sizeof(*ring));

	for (size_t i = 0; i < capacity; i++)
		ring[i] = i < reorder->capacity ? *place(reorder, i) : mem_new(1, sizeof(**ring));
	free(reorder->ring);
	reorder->ring = ring;
	reorder->capacity = capacity;
	reorder->first = 0;
}

struct reorder_slot *reorder_buffer_prepare(struct reorder_buffer *reorder)
{
	if (unlikely(reorder->count == reorder->capacity))
		grow(reorder);
	struct reorder_slot *slot = *place(reorder, reorder->count);

	if (unlikely(slot->bytes.capacity > MAX_KEPT_BYTES))
		release_memory(slot);
	buffer_truncate(&slot->bytes, 0);
	slot->frames.count = 0;
	slot->event =
		(struct event){ .cpu = EVENT_NO_CPU, .tid = EVENT_UNKNOWN, .pid = EVENT_UNKNOWN };
	memset(&slot->event.call, 0, sizeof(slot->event) - offsetof(struct event, call));
	return slot;
}

/* The thread, other than the one on the CPU, that the event acts on; or 0. */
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
	case EVENT_CGROUP:
		return event->cgroup.tid;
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

bool reorder_buffer_add(struct reorder_buffer *reorder)
{
	size_t at = reorder->count;
	struct reorder_slot *slot = *place(reorder, at);

	if (!event_type_is_timed(slot->event.type))
		slot->event.ts = reorder_buffer_latest_ts(reorder);
	if (slot->event.ts < reorder->released_ts)
		return false;
	for (; at && overtakes(&slot->event, &(*place(reorder, at - 1))->event); at--)
		*place(reorder, at) = *place(reorder, at - 1);
	*place(reorder, at) = slot;
	reorder->count++;
	reorder->held_bytes += slot->bytes.size;
	return true;
}

static struct event *prepare_with(struct reorder_buffer *reorder, enum event_type type,
				  struct slice *text)
{
	struct reorder_slot *slot = reorder_buffer_prepare(reorder);

	buffer_add(&slot->bytes, text->data, text->size);
	*text = buffer_slice(&slot->bytes);
	slot->event.type = type;
	return &slot->event;
}

void reorder_buffer_add_fact(struct reorder_buffer *reorder, const char *key, struct slice value)
{
	struct event *event = prepare_with(reorder, EVENT_FACT, &value);

	event->fact.key = slice_of(key);
	event->fact.value = value;
	reorder_buffer_add(reorder);
}

void reorder_buffer_add_warning(struct reorder_buffer *reorder, struct slice text)
{
	struct event *event = prepare_with(reorder, EVENT_WARNING, &text);

	event->fact.value = text;
	reorder_buffer_add(reorder);
}

void reorder_buffer_add_count(struct reorder_buffer *reorder, enum event_type type,
			      struct slice name, int64_t count)
{
	struct event *event = prepare_with(reorder, type, &name);

	event->count.name = name;
	event->count.count = count;
	reorder_buffer_add(reorder);
}

int64_t reorder_buffer_latest_ts(const struct reorder_buffer *reorder)
{
	return reorder->count ? (*place(reorder, reorder->count - 1))->event.ts
			      : reorder->released_ts;
}

bool reorder_buffer_is_full(const struct reorder_buffer *reorder)
{
	return reorder->count > REORDER_EVENTS || reorder->held_bytes > MAX_HELD_BYTES;
}

struct reorder_slot *reorder_buffer_take(struct reorder_buffer *reorder)
{
	if (!reorder->count)
		return NULL;
	struct reorder_slot *slot = *place(reorder, 0);

	reorder->first++;
	reorder->count--;
	reorder->held_bytes -= slot->bytes.size;
	reorder->released_ts = slot->event.ts;
	return slot;
}
