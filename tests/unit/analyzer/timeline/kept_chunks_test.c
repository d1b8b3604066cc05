#include "analyzer/timeline/kept_chunks.h"

#include "tests/unit/analyzer/timeline/sample.h"

static void expect_every_change(const struct sample *sample, struct window window)
{
	AUTO(array) step_list steps = sample_walk(sample, window);
	size_t same = 0;

	ASSERT_INT(steps.count, sample->changes.count);
	while (same < MIN(steps.count, sample->changes.count) &&
	       changes_are_equal(&steps.items[same].to, &sample->changes.items[same], 1))
		same++;
	ASSERT_INT(same, sample->changes.count);
}

static struct window walk_and_keep(const struct sample *sample)
{
	struct window window = sample->window;
	struct error err;

	ASSERT_INT(kept_chunks_new(sample->store, window.recording_id, &window.kept, &err), 0);
	expect_every_change(sample, window);
	return window;
}

static void a_second_walk_needs_no_row(void)
{
	AUTO(sample) struct sample sample = sample_make(1, 5 * (size_t)TIMELINE_CHUNK);
	struct window window = walk_and_keep(&sample);

	RUN_SQL(sample.store, "DELETE FROM _chunk; DELETE FROM _patch");
	expect_every_change(&sample, window);
	kept_chunks_free(window.kept);
}

static void chunks_beyond_the_room_are_fetched_again(void)
{
	AUTO(sample) struct sample sample = sample_make(2, 120 * (size_t)TIMELINE_CHUNK);
	struct window window = walk_and_keep(&sample);

	CU_ASSERT(kept_chunks_find(window.kept, 0) && !kept_chunks_find(window.kept, 110));
	expect_every_change(&sample, window);
	kept_chunks_free(window.kept);
}

static void a_long_timeline_keeps_none(void)
{
	AUTO(store) struct store *store = scratch_create(NULL);
	struct kept_chunks *kept;
	struct error err;

	RUN_SQL(store, "WITH n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 999) "
		       "INSERT INTO _chunk SELECT 1, i, i, x'' FROM n");
	ASSERT_INT(kept_chunks_new(store, 1, &kept, &err), 0);
	CU_ASSERT(!kept);
}

SUITE("kept_chunks", TEST(a_second_walk_needs_no_row),
      TEST(chunks_beyond_the_room_are_fetched_again), TEST(a_long_timeline_keeps_none));
