#include "analyzer/timeline/rewind.h"

#include "tests/unit/analyzer/timeline/sample.h"

/* The changes in the order that a reader takes them: the latest first. */
static change_list rewind_from(const struct sample *sample, int64_t ts)
{
	AUTO(rewind) struct rewind *rewind = NULL;
	const struct change *batch;
	change_list changes = { 0 };
	struct error error;
	int rc = rewind_open(sample->store, sample->window, ts, &rewind, &error);

	while (rc >= 0 && (rc = rewind_next(rewind, &batch, &error)) > 0)
		while (rc)
			*ARRAY_PUSH(changes) = batch[--rc];
	ASSERT_INT(rc, 0);
	return changes;
}

/* It must give the walk's beginning reversed, with everything up to `ts`, and little after that. */
static void assert_reversed(const struct sample *sample, const step_list *steps, int64_t ts)
{
	AUTO(array) change_list changes = rewind_from(sample, ts);
	size_t same = 0, needed = 0;

	while (same < MIN(changes.count, steps->count) &&
	       changes_are_equal(&changes.items[changes.count - 1 - same], &steps->items[same].to,
				 1))
		same++;
	while (needed < steps->count && steps->items[needed].to.ts <= ts)
		needed++;
	ASSERT_INT(same, changes.count);
	CU_ASSERT(changes.count >= needed && changes.count < needed + 3 * (size_t)TIMELINE_CHUNK);
}

static void a_rewind_is_the_walk_reversed(void)
{
	for (uint64_t round = 0, seed = 0; round < 3; round++) {
		AUTO(sample) struct sample sample = sample_make(round, 50000);
		AUTO(array) step_list steps = sample_walk(&sample, sample.window);

		assert_reversed(&sample, &steps, sample.window.last_ts);
		assert_reversed(&sample, &steps, sample.window.origin_ts);
		for (int i = 0; i < 8; i++)
			assert_reversed(&sample, &steps, sample_window(&sample, &seed).start_ts);
	}
}

SUITE("rewind", TEST(a_rewind_is_the_walk_reversed));
