#include "analyzer/derive/holders.h"

#include "common/base/buffer.h"
#include "tests/unit/suite.h"

enum {
	WAITER = 1,
	ALICE,
	BOB,
	UTIDS
};

struct scene {
	struct holders *holders;
	struct change stretches[UTIDS];
};

static const struct focus two_cpus = { .first_utid = 1, .utid_limit = UTIDS, .cpu_limit = 2 };

static void scene_cleanup(struct scene *scene)
{
	holders_free(scene->holders);
}

static void enters(struct scene *scene, int64_t ts, uint32_t utid, enum state state, int16_t cpu)
{
	struct change to = { ts, utid, .cpu = cpu, .state = state };

	holders_take(scene->holders,
		     &(struct step){ state == STATE_MOVED ? to : scene->stretches[utid], to });
	if (state != STATE_MOVED)
		scene->stretches[utid] = to;
}

/* The waiter gets a CPU. Each holder is "UTID:TIME". */
static void expect_holders(struct scene *scene, int64_t ts, int16_t cpu, const char *expected)
{
	struct step step = { scene->stretches[WAITER],
			     { ts, WAITER, .cpu = cpu, .state = STATE_RUNNING } };
	AUTO(array) holder_list found = { 0 };
	AUTO(buffer) struct buffer text = { 0 };

	holders_find(scene->holders, &step, &found);
	ARRAY_EACH(holder, found)
		buffer_printf(&text, "%s%u:%lld", text.size ? " " : "", holder->utid,
			      (long long)holder->held_ns);
	ASSERT_TEXT(buffer_text(&text), expected);
}

static void a_delay_is_shared_by_those_that_ran_in_it_and_by_idleness(void)
{
	AUTO(scene) struct scene scene = { .holders = holders_new(&two_cpus) };

	enters(&scene, 0, ALICE, STATE_RUNNING, 0);
	enters(&scene, 10, WAITER, STATE_RUNNABLE, 0);
	/* Among steps of one time, the next thread's may come before the last one's. */
	enters(&scene, 30, BOB, STATE_RUNNING, 0);
	enters(&scene, 30, ALICE, STATE_SLEEPING, 0);
	enters(&scene, 37, BOB, STATE_SLEEPING, 0);
	enters(&scene, 40, ALICE, STATE_RUNNING, 0);
	expect_holders(&scene, 45, 0, "2:25 3:7 0:3");
}

static void after_a_migration_the_new_cpu_s_threads_hold_it_up(void)
{
	AUTO(scene) struct scene scene = { .holders = holders_new(&two_cpus) };

	enters(&scene, 0, ALICE, STATE_RUNNING, 0);
	enters(&scene, 0, BOB, STATE_RUNNING, 1);
	enters(&scene, 10, WAITER, STATE_RUNNABLE, CHANGE_NO_CPU);
	enters(&scene, 12, WAITER, STATE_MOVED, 0);
	enters(&scene, 20, WAITER, STATE_MOVED, 1);
	expect_holders(&scene, 50, 1, "0:2 2:8 3:30");
}

static void history_is_kept_for_an_open_delay_however_long(void)
{
	AUTO(scene) struct scene scene = { .holders = holders_new(&two_cpus) };

	/* In each 10 ns, Alice runs for 7 and Bob for 3. The waiter comes half way. */
	for (int64_t ts = 0; ts < 2000000; ts += 10) {
		enters(&scene, ts, BOB, STATE_SLEEPING, 0);
		enters(&scene, ts, ALICE, STATE_RUNNING, 0);
		if (ts == 1000000)
			enters(&scene, ts + 2, WAITER, STATE_RUNNABLE, 0);
		enters(&scene, ts + 7, ALICE, STATE_SLEEPING, 0);
		enters(&scene, ts + 7, BOB, STATE_RUNNING, 0);
	}
	expect_holders(&scene, 2000000, 0, "2:699998 3:300000");
}

SUITE("holders", TEST(a_delay_is_shared_by_those_that_ran_in_it_and_by_idleness),
      TEST(after_a_migration_the_new_cpu_s_threads_hold_it_up),
      TEST(history_is_kept_for_an_open_delay_however_long));
