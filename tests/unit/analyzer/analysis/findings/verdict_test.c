#include "analyzer/analysis/findings/verdict.h"

#include "tests/unit/analyzer/analysis/diagnosed.h"
#include "tests/unit/analyzer/store/scratch.h"

/* `remedy` is a part of the remedy, or NULL if there should be none. */
static void expect_verdict(struct diagnosed *run, double unknown_share, const char *verdict,
			   const char *confidence, const char *remedy)
{
	AUTO(verdict_text) struct verdict_text text = { 0 };
	struct error err;

	run->diagnosis.blame.unknown_share = unknown_share;
	ASSERT_INT(verdict_reach(&run->diagnosis, run->store, &text, &err), 0);
	ASSERT_TEXT(text.verdict, verdict);
	ASSERT_TEXT(text.confidence, confidence);
	ASSERT_INT(text.reason != NULL, remedy != NULL);
	CU_ASSERT(remedy ? text.remedy && strstr(text.remedy, remedy) : !text.remedy);
}

static void an_all_clear_needs_nine_tenths_of_the_story(void)
{
	DIAGNOSE(run, "cpus 1\napp: work 100ms; sleep 1ms\n");

	expect_verdict(&run, 0.0099, "healthy", "high", NULL);
	expect_verdict(&run, 0.01, "healthy", "medium", NULL);
	expect_verdict(&run, 0.099, "healthy", "medium", NULL);
	expect_verdict(&run, 0.1, "cannot_tell", "low", "percept run");
}

static void a_replay_that_is_unlike_the_job_gives_no_all_clear(void)
{
	DIAGNOSE(run, "cpus 1\napp: work 100ms; sleep 1ms\n");

	run.diagnosis.baseline_ns = 90 * NS_PER_MS;
	expect_verdict(&run, 0, "healthy", "high", NULL);
	run.diagnosis.baseline_ns = 10 * NS_PER_MS;
	expect_verdict(&run, 0, "cannot_tell", "low", "percept path");
}

static void a_finding_stands_however_little_is_known(void)
{
	DIAGNOSE(run, "cpus 1\napp: disk 100ms\n");

	expect_verdict(&run, 0, "findings", "high", NULL);
	expect_verdict(&run, 0.5, "findings", "low", NULL);
}

static void the_remedy_follows_from_what_is_missing(void)
{
	DIAGNOSE(run, "cpus 1\napp: work 100ms\n");

	/* Nothing in this story is ever woken. */
	expect_verdict(&run, 0.5, "cannot_tell", "low", "sched_waking");
	RUN_SQL(run.store, "UPDATE main.recording SET lost_events = 1");
	/* A loss of 1 ms does not explain 50 ms, and one of 41 ms does. */
	RUN_SQL(run.store, "INSERT INTO main.gap VALUES (1, 0, 0, 1e6, 'lost_events', 1)");
	expect_verdict(&run, 0.5, "cannot_tell", "low", "sched_waking");
	RUN_SQL(run.store, "UPDATE main.gap SET dur = 41e6");
	expect_verdict(&run, 0.5, "cannot_tell", "low", "--buffer-size");
	RUN_SQL(run.store, "DELETE FROM main.recording_fact WHERE key = 'recorder'");
	expect_verdict(&run, 0.5, "cannot_tell", "low", "a larger buffer");
	RUN_SQL(run.store, "INSERT INTO main.recording_fact VALUES (1, 'damaged', 1)");
	expect_verdict(&run, 0.5, "cannot_tell", "low", "Copy the file again");
	expect_verdict(&run, 0, "healthy", "medium", NULL);
}

static void selected_jobs_that_another_process_started_in_turn_get_no_all_clear(void)
{
	DIAGNOSE_FOCUS(apart,
		       "cpus 1\nsh: spawn cc; join; work 50ms; spawn cc; join\ncc: work 100ms\n",
		       SELECTING("cc"));
	DIAGNOSE_FOCUS(together, "cpus 2\nsh: spawn cc; spawn cc; join\ncc: work 100ms\n",
		       SELECTING("cc"));

	expect_verdict(&apart, 0, "cannot_tell", "high", "parent");
	expect_verdict(&together, 0, "healthy", "high", NULL);
}

static void a_job_that_sleeps_beside_work_as_long_is_not_healthy(void)
{
	AUTO(store)
	struct store *store = simulated_load(
		"cpus 2\nsh: spawn helper; sleep 610ms; join; work 100us\nhelper: work 600ms\n");

	ASSERT_ROWS(store, "SELECT verdict, (SELECT count(*) FROM finding) FROM verdict",
		    "cannot_tell|0");
}

SUITE("verdict", TEST(a_job_that_sleeps_beside_work_as_long_is_not_healthy),
      TEST(a_replay_that_is_unlike_the_job_gives_no_all_clear),
      TEST(an_all_clear_needs_nine_tenths_of_the_story),
      TEST(a_finding_stands_however_little_is_known), TEST(the_remedy_follows_from_what_is_missing),
      TEST(selected_jobs_that_another_process_started_in_turn_get_no_all_clear));
