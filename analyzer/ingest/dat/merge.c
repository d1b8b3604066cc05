#include "analyzer/ingest/dat/merge.h"

#include "analyzer/ingest/dat/note_event.h"

#define LATEST_TS (1LL << 62)

void merge_cleanup(struct merge *merge)
{
	decoder_cleanup(&merge->decoder);
	note_queue_cleanup(&merge->notes);
	free(merge->heap.items);
}

static inline bool is_earlier(const struct lane *a, const struct lane *b)
{
	if (a->ts != b->ts)
		return a->ts < b->ts;
	return a->cpu != b->cpu ? a->cpu < b->cpu : a->instance < b->instance;
}

static inline void sift_down(struct merge *merge)
{
	struct lane **heap = merge->heap.items, *moving = heap[0];
	size_t at = 0, count = merge->heap.count;

	for (size_t child = 1; child < count; child = 2 * at + 1) {
		child += child + 1 < count && is_earlier(heap[child + 1], heap[child]);
		if (!is_earlier(heap[child], moving))
			break;
		heap[at] = heap[child];
		at = child;
	}
	heap[at] = moving;
}

static inline void set_time(struct merge *merge, struct lane *lane)
{
	uint64_t ticks = lane->ring.ts;

	/* A loss is told where it begins, so that the model knows of it while it lasts. */
	if (unlikely(lane->ring.lost) && lane->ts)
		return;
	if (unlikely(merge->multiplier)) {
		uint64_t low = (ticks & UINT32_MAX) * merge->multiplier;
		uint64_t high = (ticks >> 32) * merge->multiplier;
		unsigned shift = MIN(merge->shift, 32);

		ticks = (low >> shift) + (high << (32 - shift));
	}

	int64_t ts = (int64_t)(ticks + (uint64_t)merge->offset_ns);

	if (unlikely(ts < lane->ts || ts > LATEST_TS))
		merge->steps_back++;
	else
		lane->ts = ts;
}

/* 1: the lane has a record, or a loss at its end. 0: it is dry. */
static int refill(struct merge *merge, struct lane *lane, struct error *err)
{
	for (;;) {
		struct slice pages;
		int rc = lane->fetch(lane, &pages, err);

		if (rc == -EBADMSG) {
			ring_lose(&lane->ring, EVENT_UNKNOWN);
			continue;
		}
		if (rc <= 0) {
			lane->has_record = false;
			return rc < 0 ? rc : lane->ring.lost != 0;
		}
		ring_load(&lane->ring, pages);
		if (ring_next(&lane->ring)) {
			lane->has_record = true;
			set_time(merge, lane);
			return 1;
		}
	}
}

/* Moves on from the record that was last given out; its lane is the heap's first. */
static inline int advance(struct merge *merge, struct error *err)
{
	struct lane *lane = MOVE(merge->last);

	if (lane->has_record && ring_next(&lane->ring)) {
		set_time(merge, lane);
	} else {
		int rc = refill(merge, lane, err);

		if (rc < 0)
			return rc;
		lane->is_queued = rc > 0;
		if (!lane->is_queued)
			merge->heap.items[0] = merge->heap.items[--merge->heap.count];
	}
	sift_down(merge);
	return 0;
}

int merge_add_lane(struct merge *merge, struct lane *lane, struct error *err)
{
	int rc = merge->last ? advance(merge, err) : 0;

	if (rc < 0 || lane->is_queued)
		return rc;
	lane->ring.word_size = merge->decoder.word_size;
	lane->ring.big_endian = merge->decoder.big_endian;
	rc = refill(merge, lane, err);
	if (rc <= 0)
		return rc;
	lane->is_queued = true;
	*ARRAY_PUSH(merge->heap) = lane;

	struct lane **heap = merge->heap.items;
	size_t at = merge->heap.count - 1;

	for (; at && is_earlier(lane, heap[(at - 1) / 2]); at = (at - 1) / 2)
		heap[at] = heap[(at - 1) / 2];
	heap[at] = lane;
	return 0;
}

static void report_loss(struct merge *merge, struct lane *lane)
{
	struct event *event = &merge->event;

	event->type = EVENT_LOST;
	event->context = CONTEXT_UNKNOWN;
	event->tid = event->pid = EVENT_UNKNOWN;
	event->lost.count = lane->ring.lost;
	if (lane->holds_calls) {
		event->type = EVENT_ANOMALY;
		event->cpu = EVENT_NO_CPU;
		event->count.name = slice_of(ANOMALY_CALL_EVENTS_LOST);
		event->count.count = MAX(lane->ring.lost, 1);
	}
	lane->ring.lost = 0;
	if (lane->has_record) {
		set_time(merge, lane);
		sift_down(merge);
	} else {
		merge->last = lane;
	}
}

static bool take_note(struct merge *merge)
{
	struct note note;

	note_queue_take(&merge->notes, &note);
	if (note.kind == NOTE_PROBE)
		decoder_add_probe(&merge->decoder, &note);
	note.ts = merge->latest_ts = MAX(note.ts, merge->latest_ts);
	return note_to_event(&note, &merge->event);
}

int merge_next(struct merge *merge, int64_t until_ts, const struct event **out, struct error *err)
{
	int rc = merge->last ? advance(merge, err) : 0;

	if (unlikely(rc < 0))
		return rc;

	struct lane *lane = merge->heap.count ? merge->heap.items[0] : NULL;
	int64_t record_ts = lane ? lane->ts : INT64_MAX;

	*out = &merge->event;
	until_ts = MIN(until_ts, LATEST_TS);
	while (unlikely(note_queue_next_ts(&merge->notes) <= MIN(record_ts, until_ts)))
		if (take_note(merge))
			return 1;
	if (!lane || record_ts > until_ts)
		return 0;
	merge->event.ts = merge->latest_ts = MAX(record_ts, merge->latest_ts);
	merge->event.cpu = (int32_t)lane->cpu;
	if (unlikely(lane->ring.lost)) {
		report_loss(merge, lane);
		return 1;
	}
	decoder_decode(&merge->decoder, lane->instance, lane->ring.record, &merge->event);
	merge->last = lane;
	return 1;
}
