#include "analyzer/analysis/blame/blame.h"
#include "tests/unit/analyzer/stories.h"

#define ANYONE 0

/* The CPUs x milliseconds that a culprit is charged, before pricing can change a charge's kind. */
static int64_t charged_ms(const char *script, enum kind kind, uint32_t culprit)
{
	AUTO(store) struct store *store = simulated_load(script);
	AUTO(survey) struct survey survey = { 0 };
	AUTO(blame) struct blame blame = { 0 };
	struct error err;
	int64_t core_ns = 0;

	ASSERT_INT(survey_run(&survey, store, focus_of(store), &err), 0);
	ASSERT_INT(blame_find(&blame, &survey, store, &err), 0);
	ARRAY_EACH(charge, blame.charges)
		if (charge->cause.kind == kind &&
		    (culprit == ANYONE || cause_culprit(&charge->cause) == culprit))
			core_ns += charge->core_ns;
	return core_ns / NS_PER_MS;
}

static void each_wait_on_the_path_is_charged_the_cpus_that_a_bystander_leaves(void)
{
	const char *script = "cpus 4\napp: background busy; sleep 10ms; disk 20ms; net 30ms; "
			     "device gpu 40ms; work 50ms; exit_group\nbusy: work 1h\n";

	ASSERT_INT(charged_ms(script, KIND_SLEEP, 1), 3 * 10);
	ASSERT_INT(charged_ms(script, KIND_IO, 1), 3 * 20);
	ASSERT_INT(charged_ms(script, KIND_EXTERNAL, 1), 3 * 30);
	ASSERT_INT(charged_ms(script, KIND_DEVICE, 1), 3 * 40);
	ASSERT_INT(charged_ms(script, KIND_SERIAL, 1), 2 * 50);
}

static void a_thread_straggles_only_once_its_like_have_finished(void)
{
	const char *script = "cpus 4\napp: thread w-1; thread w-2; join\n"
			     "w-1: work 100ms\nw-2: work 400ms\n";

	ASSERT_INT(charged_ms(script, KIND_SERIAL, 3), 2 * 100);
	ASSERT_INT(charged_ms(script, KIND_STRAGGLER, 3), 3 * 300);
}

static void a_lock_is_charged_while_a_thread_waits_for_it(void)
{
	/* It is held 80 times, and nobody waits during the last. */
	ASSERT_INT(charged_ms("cpus 4\napp: repeat 4; thread w; end; join\n"
			      "w: repeat 20; lock; work 2ms; unlock; end\n",
			      KIND_LOCK, ANYONE),
		   3 * 79 * 2);
}

static void a_job_limit_is_charged_to_the_parent_until_a_usual_last_job_has_ended(void)
{
	/* The first three waves hold jobs back. The mean job of the second case takes 125 ms. */
	ASSERT_INT(charged_ms("cpus 8\nmake -j2: repeat 8; slots 2; spawn cc; end; join\n"
			      "cc: work 100ms\n",
			      KIND_JOB_LIMIT, 1),
		   6 * 400);
	ASSERT_INT(charged_ms("cpus 8\nmake: repeat 7; spawn cc; join; end; spawn big; join\n"
			      "cc: work 80ms\nbig: work 440ms\n",
			      KIND_JOB_LIMIT, 1),
		   7 * (560 + 125));
}

static void other_work_is_charged_for_the_time_that_the_path_queues_behind_it(void)
{
	/* The hog has a slice of 4 ms between each two of the app's 25. */
	ASSERT_INT(charged_ms("cpus 1\napp: work 100ms\noutside hog: work 1h\n", KIND_STARVED, 2),
		   24 * 4);
	ASSERT_INT(charged_ms("cpus 2\napp: work 100ms\noutside hog: work 1h\n", KIND_STARVED, 2),
		   0);
}

SUITE("blame/job", TEST(each_wait_on_the_path_is_charged_the_cpus_that_a_bystander_leaves),
      TEST(a_thread_straggles_only_once_its_like_have_finished),
      TEST(a_lock_is_charged_while_a_thread_waits_for_it),
      TEST(a_job_limit_is_charged_to_the_parent_until_a_usual_last_job_has_ended),
      TEST(other_work_is_charged_for_the_time_that_the_path_queues_behind_it));
