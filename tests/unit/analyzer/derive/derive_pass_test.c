#include "analyzer/derive/derive_pass.h"

#include "tests/unit/analyzer/timeline/sample.h"

/* Its hash depends on the order of the steps. */
struct checksum {
	uint64_t count, hash;
};

static void add_steps(void *state, const struct step *steps, size_t count)
{
	struct checksum *sum = state;

	EACH_STEP(step, steps, count)
		sum->hash = sum->hash * 31 + step->from.ts + step->to.utid + step->to.context;
	sum->count += count;
}

static int write_checksum(void *state, struct store *store, const struct focus *focus UNUSED,
			  struct error *err)
{
	const struct checksum *sum = state;
	AUTO(mem)
	char *sql = mem_printf("INSERT INTO sums VALUES (%llu, %llu)",
			       (unsigned long long)sum->count, (unsigned long long)sum->hash >> 1);

	return store_run(store, sql, err);
}

static int pass_over(struct sample *sample, struct window window, struct error *err)
{
	const struct derivation own = { .size = sizeof(struct checksum),
					.steps = add_steps,
					.step_cost = 100,
					.finish = write_checksum };
	struct derivation counting = own;
	const struct focus focus = { .recording_id = window.recording_id,
				     .origin_ts = window.origin_ts,
				     .last_ts = window.last_ts,
				     .start_ts = window.start_ts,
				     .end_ts = window.end_ts,
				     .first_utid = window.first_utid,
				     .utid_limit = window.utid_limit,
				     .cpu_limit = window.cpu_limit };

	counting.step_cost = 5;
	RUN_SQL(sample->store, "DROP TABLE IF EXISTS sums; CREATE TABLE sums (count, hash)");
	return derive_pass(sample->store, &focus, DERIVATIONS(&counting, &own, &counting), 3, err);
}

static void each_derivation_gets_the_steps_of_a_plain_walk(void)
{
	AUTO(sample) struct sample sample = sample_make(3, 150000);

	for (uint64_t round = 0, seed = 3; round < 5; round++) {
		struct window window = round ? sample_window(&sample, &seed) : sample.window;
		AUTO(array) step_list steps = sample_walk(&sample, window);
		struct checksum sum = { 0 };
		struct error error;

		add_steps(&sum, steps.items, steps.count);

		AUTO(mem)
		char *expected =
			mem_printf("3|%zu|%llu", steps.count, (unsigned long long)sum.hash >> 1);

		ASSERT_INT(pass_over(&sample, window, &error), 0);
		ASSERT_ROWS(sample.store, "SELECT count(*), * FROM sums GROUP BY 2, 3", expected);
	}
}

static void nothing_finishes_after_a_damaged_chunk(void)
{
	AUTO(sample) struct sample sample = sample_make(4, 30000);
	struct error error;

	RUN_SQL(sample.store, "UPDATE _chunk SET data = x'05' WHERE number = 2");
	ASSERT_FAILS(pass_over(&sample, sample.window, &error), -EBADMSG, error, "is damaged");
	ASSERT_ROWS(sample.store, "SELECT * FROM sums", "");
}

SUITE("derive_pass", TEST(each_derivation_gets_the_steps_of_a_plain_walk),
      TEST(nothing_finishes_after_a_damaged_chunk));
