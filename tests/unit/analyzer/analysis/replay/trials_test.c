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

static void a_cure_that_cannot_gain_enough_is_given_up(void)
{
	DIAGNOSE(run, "cpus 1\nsh: spawn a; join\na: repeat 4000; work 1ms; sleep 100us; end\n");
	AUTO(trials) struct trials trials = begin(&run);
	bool members[] = { 0, 0, 1 };

	trials.scenario.cpus = 1;
	trials.least_gain_ns = 300 * NS_PER_MS;
	ASSERT_INT(play_ms(&trials, NULL, NULL), 4400);
	ASSERT_INT(play_ms(&trials, &(struct cure){ members, .delays = 1 << WAKE_TIMER }, NULL),
		   4000);

	/* After 1,000 of its sleeps, the CPU has been idle for too long. */
	int64_t useless_ms = play_ms(&trials, &(struct cure){ members, .goes_first = true }, NULL);

	CU_ASSERT(useless_ms >= 4100 && useless_ms < 4200);
}

static void work_that_nothing_waits_for_rules_out_no_cure(void)
{
	DIAGNOSE(run,
		 "cpus 1\nmain: background hog; repeat 2000; work 1ms; sleep 1us; end; exit_group\n"
		 "hog: forever; work 1ms; end\n");
	AUTO(trials) struct trials trials = begin(&run);

	trials.scenario.cpus = 1;
	trials.least_gain_ns = 300 * NS_PER_MS;
	CU_ASSERT(play_ms(&trials, NULL, NULL) > 3900);
	ASSERT_INT(
		play_ms(&trials, &(struct cure){ (bool[]){ 0, 1, 0 }, .goes_first = true }, NULL),
		2002);
}

SUITE("trials", TEST(a_cure_that_cannot_gain_enough_is_given_up),
      TEST(work_that_nothing_waits_for_rules_out_no_cure),
      TEST(a_cure_that_has_changed_is_played_anew),
      TEST(an_expected_cure_need_not_last_and_is_played_once));
