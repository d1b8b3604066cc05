#include "analyzer/timeline/keyframes.h"

#include "analyzer/store/query.h"
#include "tests/unit/analyzer/timeline/sample.h"

#define CHANGES 150000 /* enough for two keyframes after the first */

static void assert_same_walk(const struct sample *a, const struct sample *b, struct window window)
{
	AUTO(array) step_list left = sample_walk(a, window), right = sample_walk(b, window);
	size_t same = 0;

	while (same < MIN(left.count, right.count) &&
	       changes_are_equal(&left.items[same].from, &right.items[same].from, 1) &&
	       changes_are_equal(&left.items[same].to, &right.items[same].to, 1))
		same++;
	ASSERT_INT(same, left.count);
	ASSERT_INT(same, right.count);
}

static void any_window_is_the_same_with_keyframes_and_without(void)
{
	AUTO(sample)
	struct sample plain = sample_make(7, CHANGES), indexed = sample_make(7, CHANGES);
	AUTO(query) struct query *query = NULL;
	struct error error;

	keyframes_ensure(indexed.store, &indexed.window);
	ASSERT_ROWS(indexed.store, "SELECT number FROM _keyframe", "0 8 16");
	for (uint64_t round = 0, seed = 7; round < 20; round++)
		assert_same_walk(&plain, &indexed, sample_window(&plain, &seed));
	/* The windows that begin at a keyframe's own time, and just beside it. */
	ASSERT_INT(query_open(indexed.store,
			      "SELECT ts + column1 FROM _keyframe, (VALUES (-1), (0), (1), (2)) "
			      "WHERE number",
			      &query, &error),
		   0);
	while (query_next(query, &error) > 0) {
		struct window window = plain.window;

		window.start_ts = query_integer(query, 0);
		window.end_ts = window.start_ts + 100;
		assert_same_walk(&plain, &indexed, window);
	}
}

static void a_late_window_reads_no_early_chunk(void)
{
	AUTO(sample)
	struct sample plain = sample_make(8, CHANGES), indexed = sample_make(8, CHANGES);
	struct window window = plain.window;

	keyframes_ensure(indexed.store, &indexed.window);
	RUN_SQL(indexed.store, "UPDATE _chunk SET data = x'05' WHERE number < 16");
	window.start_ts = window.last_ts - 100;
	assert_same_walk(&plain, &indexed, window);
}

static void keyframes_are_written_once_and_never_for_a_damaged_timeline(void)
{
	AUTO(sample) struct sample whole = sample_make(9, 100), damaged = sample_make(9, 100);

	keyframes_ensure(whole.store, &whole.window);
	keyframes_ensure(whole.store, &whole.window);
	ASSERT_ROWS(whole.store, "SELECT count(*) FROM _keyframe", "1");
	RUN_SQL(damaged.store, "UPDATE _chunk SET data = x'05'");
	keyframes_ensure(damaged.store, &damaged.window);
	ASSERT_ROWS(damaged.store, "SELECT count(*) FROM _keyframe", "0");
}

SUITE("keyframes", TEST(any_window_is_the_same_with_keyframes_and_without),
      TEST(a_late_window_reads_no_early_chunk),
      TEST(keyframes_are_written_once_and_never_for_a_damaged_timeline));
