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
	AUTO(timeline) struct timeline whole = { 0 };
	struct timeline *timeline = &whole;
	struct received received = { 0 };

	timeline->sink = (struct timeline_sink){ take_chunk, take_patch, &received };
	for (int64_t ts = 0; ts <= (int64_t)TIMELINE_LEAST_RECENT; ts++)
		timeline_add(timeline, &(struct change){ .ts = ts });
	ASSERT_INT(received.changes, TIMELINE_CHUNK);
	timeline_replace(timeline, 5, &(struct change){ .ts = 5, .utid = 100 });
	timeline_replace(timeline, TIMELINE_CHUNK,
			 &(struct change){ .ts = TIMELINE_CHUNK, .utid = 7 });
	timeline_flush(timeline);
	ASSERT_INT(received.changes, TIMELINE_LEAST_RECENT + 1);
	ASSERT_INT(received.chunks, 3);
	ASSERT_INT(received.patches, 1);
	ASSERT_INT(received.sum_of_utids, 7);
}

static void count_patch(void *context, const struct patch *patch UNUSED)
{
	((struct received *)context)->patches++;
}

static void with_many_threads_the_recent_changes_grow_and_patches_stop(void)
{
	const int64_t threads = 3 * TIMELINE_LEAST_RECENT, count = 10 * threads;
	AUTO(timeline) struct timeline timeline = { 0 };
	struct received received = { 0 };
	int64_t early_patches = 0;

	timeline.sink = (struct timeline_sink){ take_chunk, count_patch, &received };
	for (int64_t ts = 0; ts < count; ts++) {
		timeline_add(&timeline, &(struct change){ .ts = ts });
		if (ts >= threads)
			timeline_replace(&timeline, ts - threads,
					 &(struct change){ .ts = ts - threads, .utid = 1 });
		early_patches = ts < count / 2 ? received.patches : early_patches;
	}
	timeline_flush(&timeline);
	ASSERT_INT(received.changes, count);
	ASSERT_INT(received.patches, early_patches);
	ASSERT_INT(received.patches + received.sum_of_utids, count - threads);
}

SUITE("timeline", TEST(with_many_threads_the_recent_changes_grow_and_patches_stop),
      TEST(a_recent_change_is_corrected_in_place_and_an_old_one_by_a_patch));
