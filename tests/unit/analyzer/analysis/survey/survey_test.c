#include "tests/unit/analyzer/analysis/diagnosed.h"

static void timeouts_that_are_taken_up_again_are_one_wait(void)
{
	DIAGNOSE(run, "app: thread worker; timeout 30ms; join\nworker: work 100ms\n");
	const struct long_wait *wait = run.threads[1].long_waits.items;

	ASSERT_INT(run.threads[1].long_waits.count, 1);
	ASSERT_INT(wait->pieces, 3);
	ASSERT_INT(wait->other, 2);
	ASSERT_INT(wait->is_poll, false);
	ASSERT_INT(wait->end_ts - wait->start_ts, 100 * NS_PER_MS);
}

static void sleeps_with_work_between_them_are_just_sleeps(void)
{
	DIAGNOSE(run, "app: thread worker; repeat 3; sleep 30ms; work 2ms; end; join\nworker: work "
		      "100ms\n");

	ASSERT_INT(run.threads[1].long_waits.count, 0);
}

static void a_poll_turns_the_path_where_the_child_ends(void)
{
	DIAGNOSE(run, "app: spawn child; poll 30ms\nchild: work 100ms\n");
	const struct survey *survey = &run.diagnosis.survey;
	const struct path_turn *turn = survey_find_turn(survey, 1, survey->last_ts);

	CU_ASSERT_PTR_NOT_NULL_FATAL(turn);
	ASSERT_INT(turn->other, 2);
	ASSERT_INT(turn->ts, run.threads[2].end_ts);
	CU_ASSERT_PTR_NULL(survey_find_turn(survey, 1, turn->ts - 1));
}

static void a_barrier_is_told_from_a_lock(void)
{
	DIAGNOSE(barrier, "cpus 4\napp: repeat 4; thread w; end; join\nw: repeat 20; work 2ms~50%; "
			  "barrier b 4; end\n");
	DIAGNOSE(lock, "cpus 4\napp: repeat 4; thread w; end; join\nw: repeat 20; lock; work 2ms; "
		       "unlock; end\n");
	int64_t waits[2] = { 0 };

	for (uint32_t utid = 2; utid <= 5; utid++) {
		waits[0] += barrier.threads[utid].barrier_waits;
		waits[1] += lock.threads[utid].barrier_waits;
	}
	ASSERT_INT(waits[0], 20L * 3);
	ASSERT_INT(waits[1], 0);
}

SUITE("survey", TEST(timeouts_that_are_taken_up_again_are_one_wait),
      TEST(sleeps_with_work_between_them_are_just_sleeps),
      TEST(a_poll_turns_the_path_where_the_child_ends), TEST(a_barrier_is_told_from_a_lock));
