#include "analyzer/analysis/slack.h"

#include "tests/unit/analyzer/analysis/diagnosed.h"

#define UNLIMITED_MS (SLACK_UNLIMITED / NS_PER_MS)

static int64_t slack_ms(const struct diagnosed *run, uint32_t utid)
{
	const struct survey *survey = &run->diagnosis.survey;
	AUTO(mem) int64_t *slack_ns = mem_new(survey->focus->utid_limit, sizeof(*slack_ns));
	struct error err;

	ASSERT_INT(slack_find(survey, run->store, slack_ns, &err), 0);
	return slack_ns[utid] / NS_PER_MS;
}

static void a_joined_child_has_what_its_parent_s_wait_still_had_to_go(void)
{
	DIAGNOSE(run, "sh: spawn long; spawn short; join; work 50ms\n"
		      "long: work 100ms\nshort: work 30ms\n");

	ASSERT_INT(slack_ms(&run, 1), 0);
	ASSERT_INT(slack_ms(&run, 2), 0);
	ASSERT_INT(slack_ms(&run, 3), 70);
}

static void the_steps_of_a_chain_share_its_slack(void)
{
	DIAGNOSE(run, "sh: spawn long; spawn chain; join\nlong: work 100ms\n"
		      "chain: spawn first; join; spawn second; join\n"
		      "first: work 10ms\nsecond: work 30ms\n");

	for (uint32_t utid = 3; utid <= 5; utid++)
		ASSERT_INT(slack_ms(&run, utid), 100 - 10 - 30);
}

static void a_waker_has_no_more_slack_than_the_thread_that_it_wakes(void)
{
	/* The writer ends at 20 ms, but the reader then needs 30 ms more. */
	DIAGNOSE(run, "cpus 4\nsh: spawn long; spawn writer; spawn reader; join\nlong: work 100ms\n"
		      "writer: work 20ms; send 1\nreader: receive 1; work 30ms\n");

	ASSERT_INT(slack_ms(&run, 3), 50);
	ASSERT_INT(slack_ms(&run, 4), 50);
}

static void the_end_never_waits_for_an_outsider_that_wakes_nobody(void)
{
	DIAGNOSE(run, "app: work 50ms\noutside cron: work 10ms\n");

	ASSERT_INT(slack_ms(&run, 1), 0);
	ASSERT_INT(slack_ms(&run, 2), UNLIMITED_MS);
}

static void a_meeting_at_the_start_leaves_a_job_its_slack(void)
{
	DIAGNOSE(run, "sh: spawn long; spawn short; join\nlong: receive 1; work 250ms\n"
		      "short: work 1ms; send 1; work 40ms\n");

	ASSERT_INT(slack_ms(&run, 3), 210);
}

static void a_worker_that_is_woken_only_to_exit_keeps_the_slack_of_its_work(void)
{
	DIAGNOSE(run, "app: spawn idle; work 500ms; send stop; join\n"
		      "idle: work 100ms; receive stop; work 1ms\n");

	ASSERT_INT(slack_ms(&run, 2), 400);
}

SUITE("slack", TEST(a_worker_that_is_woken_only_to_exit_keeps_the_slack_of_its_work),
      TEST(a_meeting_at_the_start_leaves_a_job_its_slack),
      TEST(a_joined_child_has_what_its_parent_s_wait_still_had_to_go),
      TEST(the_steps_of_a_chain_share_its_slack),
      TEST(a_waker_has_no_more_slack_than_the_thread_that_it_wakes),
      TEST(the_end_never_waits_for_an_outsider_that_wakes_nobody));
