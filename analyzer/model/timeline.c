#include "analyzer/model/timeline.h"

#include "common/base/mem.h"

/* A patch takes the room of some five changes, so more than this many for a chunk are too many. */
#define MAX_NEAR_MISSES (TIMELINE_CHUNK / 32)

void timeline_cleanup(struct timeline *timeline)
{
	free(timeline->recent);
}

/* Passes the oldest changes to the sink, up to the end of their chunk. */
static void emit_chunk(struct timeline *timeline)
{
	uint64_t first = timeline->emitted;
	size_t count = MIN(timeline->count - first, TIMELINE_CHUNK - first % TIMELINE_CHUNK);

	timeline->sink.chunk(timeline->sink.context, first,
			     &timeline->recent[first & (timeline->room - 1)], count);
	timeline->emitted += count;
}

static void ignore_chunk(UNUSED void *context, UNUSED uint64_t position,
			 UNUSED const struct change *changes, UNUSED size_t count)
{
}

static void grow(struct timeline *timeline)
{
	size_t room = MAX(2 * timeline->room, TIMELINE_LEAST_RECENT);
	struct change *recent = mem_resize(NULL, room, sizeof(*recent));

	for (uint64_t at = timeline->emitted; at < timeline->count; at++)
		recent[at & (room - 1)] = timeline->recent[at & (timeline->room - 1)];
	free(timeline->recent);
	timeline->recent = recent;
	timeline->room = room;
}

void timeline_make_room(struct timeline *timeline)
{
	if (!timeline->room ||
	    (timeline->near_misses > MAX_NEAR_MISSES && timeline->room < TIMELINE_MOST_RECENT &&
	     timeline->sink.chunk != ignore_chunk))
		grow(timeline);
	else
		emit_chunk(timeline);
	timeline->near_misses = 0;
}

void timeline_flush(struct timeline *timeline)
{
	while (timeline->emitted < timeline->count)
		emit_chunk(timeline);
}

void timeline_insert(struct timeline *timeline, uint64_t position, const struct change *change)
{
	struct patch patch = { .position = position, .inserts = true, .change = *change };

	timeline->sink.patch(timeline->sink.context, &patch);
}

static void ignore_patch(UNUSED void *context, UNUSED const struct patch *patch)
{
}

struct timeline_sink timeline_no_sink(void)
{
	return (struct timeline_sink){ ignore_chunk, ignore_patch, NULL };
}
