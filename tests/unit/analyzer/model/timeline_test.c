#include "analyzer/model/timeline.h"

#include "common/base/mem.h"
#include "tests/unit/suite.h"

struct received {
	int64_t changes, chunks, patches, sum_of_utids;
};

static void take_chunk(void *context, uint64_t position, const struct change *changes, size_t count)
{
	struct received *received = context;

	ASSERT_INT(position, received->changes);
	ASSERT_INT(changes->ts, position);
	for (size_t i = 0; i < count; i++)
		received->sum_of_utids += changes[i].utid;
	received->changes += (int64_t)count;
	received->chunks++;
}

static void take_patch(void *context, const struct patch *patch)
{
	ASSERT_INT(patch->position, 5);
	((struct received *)context)->patches++;
}

static void a_recent_change_is_corrected_in_place_and_an_old_one_by_a_patch(void)
{
	AUTO(mem) struct timeline *timeline = mem_new(1, sizeof(*timeline));
	struct received received = { 0 };

	timeline->sink = (struct timeline_sink){ take_chunk, take_patch, &received };
	for (int64_t ts = 0; ts <= (int64_t)TIMELINE_RECENT; ts++)
		timeline_add(timeline, &(struct change){ .ts = ts });
	ASSERT_INT(received.changes, TIMELINE_CHUNK);
	timeline_replace(timeline, 5, &(struct change){ .ts = 5, .utid = 100 });
	timeline_replace(timeline, TIMELINE_CHUNK,
			 &(struct change){ .ts = TIMELINE_CHUNK, .utid = 7 });
	timeline_flush(timeline);
	ASSERT_INT(received.changes, TIMELINE_RECENT + 1);
	ASSERT_INT(received.chunks, 3);
	ASSERT_INT(received.patches, 1);
	ASSERT_INT(received.sum_of_utids, 7);
}

SUITE("timeline", TEST(a_recent_change_is_corrected_in_place_and_an_old_one_by_a_patch));
