#include "analyzer/timeline/keyframes.h"

#include "analyzer/store/query.h"
#include "tests/unit/analyzer/timeline/sample.h"

#define CHANGES 150000 /* enough for two keyframes after the first */

static void assert_same_steps(step_list left, step_list right)
{
	size_t same = 0;

	while (same < MIN(left.count, right.count) &&
	       changes_are_equal(&left.items[same].from, &right.items[same].from, 1) &&
	       changes_are_equal(&left.items[same].to, &right.items[same].to, 1))
		same++;
	ASSERT_INT(same, left.count);
	ASSERT_INT(same, right.count);
}

static void assert_same_walk(const struct sample *a, const struct sample *b, struct window window)
{
	AUTO(array) step_list left = sample_walk(a, window), right = sample_walk(b, window);

	assert_same_steps(left, right);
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

static step_list steps_of(const struct sample *sample, struct window window, uint32_t utid,
			  bool follows)
{
	AUTO(walk) struct walk *walk = NULL;
	step_list kept = { 0 };
	const struct step *steps;
	struct error error;
	int count;

	ASSERT_INT(walk_open(sample->store, window, &walk, &error), 0);
	if (follows)
		walk_follow(walk, utid);
	while ((count = walk_next(walk, &steps, &error)) > 0)
		EACH_STEP(step, steps, count)
			if (step->to.utid == utid && step->to.state != STATE_MOVED)
				*ARRAY_PUSH(kept) = *step;
	ASSERT_INT(count, 0);
	return kept;
}

static void assert_same_steps_of(const struct sample *plain, const struct sample *indexed,
				 struct window window, uint32_t utid)
{
	AUTO(array)
	step_list all = steps_of(plain, window, utid, false),
		  followed = steps_of(indexed, window, utid, true);

	assert_same_steps(all, followed);
}

static void a_followed_thread_has_all_its_steps_and_its_quiet_chunks_are_not_read(void)
{
	AUTO(sample)
	struct sample plain = sample_make(10, 2 * (size_t)CHANGES),
		      indexed = sample_make(10, 2 * (size_t)CHANGES);
	uint32_t last = plain.window.utid_limit - 1;
	uint64_t seed = 10;

	keyframes_ensure(indexed.store, &indexed.window);
	for (uint32_t utid = last - SAMPLE_QUIET_THREADS; utid <= last; utid++) {
		struct window late = sample_window(&plain, &seed);

		late.end_ts = (late.start_ts + 3 * late.last_ts + 3) / 4;
		assert_same_steps_of(&plain, &indexed, plain.window, utid);
		assert_same_steps_of(&plain, &indexed, late, utid);
	}
	RUN_SQL(indexed.store, "UPDATE _chunk SET data = x'05' WHERE number BETWEEN 1 AND 31");
	assert_same_steps_of(&plain, &indexed, plain.window, last);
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
      TEST(a_followed_thread_has_all_its_steps_and_its_quiet_chunks_are_not_read),
      TEST(keyframes_are_written_once_and_never_for_a_damaged_timeline));
