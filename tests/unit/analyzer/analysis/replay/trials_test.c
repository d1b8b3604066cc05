#include "analyzer/analysis/replay/trials.h"
#include "tests/unit/analyzer/analysis/diagnosed.h"

#define TWO_STEPS "cpus 4\nsh: spawn a; join; spawn b; join\na: work 400ms\nb: work 200ms\n"

static struct trials begin(struct diagnosed *run)
{
	struct error err;

	ASSERT_INT(diagnosis_build_graph(&run->diagnosis, run->store, &err), 0);
	return (struct trials){ &run->diagnosis.graph, .scenario = { .cpus = 4 } };
}

static int64_t play_ms(struct trials *trials, const struct cure *cure, const struct cure *second)
{
	return (int64_t)(trials_play(trials, cure, second).wall_ns / NS_PER_MS + 0.5);
}

static void a_cure_that_has_changed_is_played_anew(void)
{
	DIAGNOSE(run, TWO_STEPS);
	AUTO(trials) struct trials trials = begin(&run);
	struct cure split = { .members = (bool[]){ 0, 0, 1, 0 }, .width = 4 };
	struct cure other = { .members = (bool[]){ 0, 0, 1, 0 }, .width = 2 };

	trials_expect(&trials, &split, NULL);
	ASSERT_INT(play_ms(&trials, NULL, NULL), 600);
	ASSERT_INT(play_ms(&trials, &split, NULL), 300);
	split.members[2] = false;
	split.members[3] = true;
	ASSERT_INT(play_ms(&trials, &split, NULL), 450);
	split.width = 2;
	ASSERT_INT(play_ms(&trials, &split, NULL), 500);
	ASSERT_INT(play_ms(&trials, &split, &other), 300);
	ASSERT_INT(trials.list.count, 5);
}

static void an_expected_cure_need_not_last_and_is_played_once(void)
{
	DIAGNOSE(run, TWO_STEPS);
	AUTO(trials) struct trials trials = begin(&run);
	struct cure split = { .width = 4 };

	split.members = mem_copy((bool[]){ 0, 0, 1, 0 }, 4 * sizeof(bool));
	trials_expect(&trials, &split, NULL);
	free(split.members);
	split.members = (bool[]){ 0, 0, 1, 0 };
	ASSERT_INT(play_ms(&trials, &split, NULL), 300);
	ASSERT_INT(play_ms(&trials, &split, NULL), 300);
	ASSERT_INT(trials.list.count, 1);
}

SUITE("trials", TEST(a_cure_that_has_changed_is_played_anew),
      TEST(an_expected_cure_need_not_last_and_is_played_once));
