#include "analyzer/timeline/walk.h"

#include "tests/unit/analyzer/timeline/sample.h"

#define CHANGES 30000

static void a_full_walk_gives_each_change_that_was_written(void)
{
	for (uint64_t seed = 0; seed < 5; seed++) {
		AUTO(sample) struct sample sample = sample_make(seed, CHANGES);
		AUTO(array) step_list steps = sample_walk(&sample, sample.window);
		size_t same = 0;

		ASSERT_INT(steps.count, sample.changes.count);
		while (same < MIN(steps.count, sample.changes.count) &&
		       changes_are_equal(&steps.items[same].to, &sample.changes.items[same], 1))
			same++;
		ASSERT_INT(same, steps.count);
	}
}

/* A sum over the stretches, clipped to the window, and the migrations in it. Order does not matter.
 */
static int64_t digest(const step_list *steps, struct window window)
{
	uint64_t sum = 0;

	ARRAY_EACH(step, *steps) {
		const struct change *from = &step->from;
		int64_t start_ts = MAX(from->ts, window.start_ts),
			end_ts = MIN(step->to.ts, window.end_ts);
		bool is_move = from->state == STATE_MOVED;
		const int64_t fields[] = { start_ts,	  end_ts,
					   from->utid,	  from->other,
					   from->state,	  from->source,
					   from->context, is_move || !from->utid ? from->cpu : 0 };
		uint64_t hash = 0;

		if (is_move ? from->ts < window.start_ts || from->ts >= window.end_ts
			    : start_ts >= end_ts)
			continue;
		for (size_t i = 0; i < LENGTH_OF(fields); i++)
			hash = random_below(&(uint64_t){ hash + fields[i] }, UINT64_MAX);
		sum += hash;
	}
	return (int64_t)sum;
}

static void a_window_is_the_full_walk_clipped(void)
{
	AUTO(sample) struct sample sample = sample_make(1, CHANGES);
	AUTO(array) step_list full = sample_walk(&sample, sample.window);

	for (uint64_t round = 0, seed = 1; round < 30; round++) {
		struct window window = sample_window(&sample, &seed);
		AUTO(array) step_list steps = sample_walk(&sample, window);
		int64_t open = 0, outside = 0;

		ASSERT_INT(digest(&steps, sample.window), digest(&full, window));
		ARRAY_EACH(step, steps) {
			open -= step_change_in(step, STATE_NONE);
			outside += step->from.ts < window.start_ts || step->to.ts > window.end_ts;
		}
		ASSERT_INT(open, 0);
		ASSERT_INT(outside, 0);
	}
}

static void count_step(void *count, const struct step *batch, size_t size)
{
	EACH_STEP(step, batch, size) {
		++*(size_t *)count;
	}
}

static void a_damaged_timeline_is_an_error(void)
{
	static const char *const damages[] = {
		"UPDATE _chunk SET data = x'0502' WHERE number = 1",
		"UPDATE _chunk SET data = zeroblob(1000000) WHERE number = 1",
		"UPDATE _patch SET data = x'ff' WHERE number = 1",
		"DELETE FROM _patch; UPDATE _chunk SET number = 1 - number WHERE number < 2",
	};

	for (size_t i = 0; i < LENGTH_OF(damages); i++) {
		AUTO(sample) struct sample sample = sample_make(i, CHANGES);
		struct error error;
		size_t count = 0;

		RUN_SQL(sample.store, damages[i]);
		ASSERT_FAILS(walk_all(sample.store, sample.window, count_step, &count, &error),
			     -EBADMSG, error, "is damaged");
		CU_ASSERT(count > 0 && count < 2 * (size_t)TIMELINE_CHUNK);
	}
}

SUITE("walk", TEST(a_full_walk_gives_each_change_that_was_written),
      TEST(a_window_is_the_full_walk_clipped), TEST(a_damaged_timeline_is_an_error));
