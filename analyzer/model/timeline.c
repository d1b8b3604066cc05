#include "analyzer/model/timeline.h"

void timeline_emit_chunk(struct timeline *timeline)
{
	uint64_t first = timeline->emitted;
	size_t count = MIN(timeline->count - first, TIMELINE_CHUNK - first % TIMELINE_CHUNK);

	timeline->sink.chunk(timeline->sink.context, first,
			     &timeline->recent[first % TIMELINE_RECENT], count);
	timeline->emitted += count;
}

void timeline_flush(struct timeline *timeline)
{
	while (timeline->emitted < timeline->count)
		timeline_emit_chunk(timeline);
}

void timeline_insert(struct timeline *timeline, uint64_t position, const struct change *change)
{
	struct patch patch = { .position = position, .inserts = true, .change = *change };

	timeline->sink.patch(timeline->sink.context, &patch);
}

static void ignore_chunk(UNUSED void *context, UNUSED uint64_t position,
			 UNUSED const struct change *changes, UNUSED size_t count)
{
}

static void ignore_patch(UNUSED void *context, UNUSED const struct patch *patch)
{
}

struct timeline_sink timeline_no_sink(void)
{
	return (struct timeline_sink){ ignore_chunk, ignore_patch, NULL };
}
