#include "analyzer/timeline/step_decoder.h"

#include "tests/unit/suite.h"

#define LAST_TS 100

/* One thread, which moves to CPU 1 while it queues. */
static const struct change life[] = {
	{ 10, 1, .state = STATE_RUNNING },
	{ 30, 1, .state = STATE_PREEMPTED },
	{ 40, 1, .cpu = 1, .state = STATE_MOVED },
	{ 50, 1, .cpu = 1, .state = STATE_RUNNING },
	{ LAST_TS, 1, .cpu = 1, .state = STATE_NONE },
};

static void add_step(struct buffer *text, const struct step *step)
{
	if (step->to.state == STATE_MOVED)
		buffer_printf(text, "moves %d>%d, ", step->from.cpu, step->to.cpu);
	else if (step->from.state != STATE_NONE)
		buffer_printf(text, "%s %d-%d on %d%s, ", state_name(step->from.state),
			      (int)step->from.ts, (int)step->to.ts, step->from.cpu,
			      (step->from.flags | step->to.flags) & CHANGE_CUT ? " cut" : "");
}

/* Feeds the changes in chunks of each size in turn. The text has the stretches that end. */
static void expect_steps(const struct change *changes, size_t count, int64_t start_ts,
			 int64_t end_ts, const char *expected)
{
	struct window window = {
		1, 0, LAST_TS, start_ts, end_ts, 1, .utid_limit = 2, .cpu_limit = 2
	};

	for (size_t size = 1; size <= count; size++) {
		AUTO(step_decoder) struct step_decoder *decoder = step_decoder_new(&window);
		AUTO(buffer) struct buffer text = { 0 };

		for (size_t at = 0; !step_decoder_has_ended(decoder); at += size) {
			AUTO(packed_chunk) struct packed_chunk chunk = { .exists = at < count };

			if (chunk.exists)
				codec_encode(changes + at, MIN(size, count - at), 0,
					     &chunk.changes);
			step_decoder_feed(decoder, &chunk);
			for (size_t steps; (steps = step_decoder_next(decoder));)
				EACH_STEP(step, decoder->steps, steps)
					add_step(&text, step);
		}
		buffer_add_text(&text, decoder->is_damaged ? "damaged" : "end");
		ASSERT_TEXT(buffer_text(&text), expected);
	}
}

static void a_migration_moves_a_stretch_and_does_not_end_it(void)
{
	expect_steps(life, LENGTH_OF(life), 0, LAST_TS,
		     "Running 10-30 on 0, moves 0>1, R+ 30-50 on 1, Running 50-100 on 1, end");
}

static void a_window_cuts_the_stretches_at_its_edges(void)
{
	expect_steps(life, LENGTH_OF(life), 45, 70,
		     "R+ 45-50 on 1 cut, Running 50-70 on 1 cut, end");
	expect_steps(life, LENGTH_OF(life), 60, 70, "Running 60-70 on 1 cut, end");
	expect_steps(life, LENGTH_OF(life), 0, 5, "end");
}

static void a_change_at_a_window_s_end_belongs_to_the_next_window(void)
{
	expect_steps(life, LENGTH_OF(life), 0, 30, "Running 10-30 on 0 cut, end");
	expect_steps(life, LENGTH_OF(life), 30, 35,
		     "Running 30-30 on 0 cut, R+ 30-35 on 0 cut, end");
}

static void time_that_goes_back_is_damage(void)
{
	static const struct change backwards[] = { { 20, 1, .state = STATE_RUNNING },
						   { 19, 1, .state = STATE_SLEEPING } };

	expect_steps(backwards, LENGTH_OF(backwards), 0, LAST_TS, "damaged");
}

SUITE("step_decoder", TEST(a_migration_moves_a_stretch_and_does_not_end_it),
      TEST(a_window_cuts_the_stretches_at_its_edges),
      TEST(a_change_at_a_window_s_end_belongs_to_the_next_window),
      TEST(time_that_goes_back_is_damage));
