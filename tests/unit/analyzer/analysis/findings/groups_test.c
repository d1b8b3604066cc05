#include "analyzer/analysis/findings/groups.h"

#include "tests/unit/analyzer/analysis/diagnosed.h"

/* Each group is "CULPRIT of CULPRITS: TIME at START-END", in milliseconds. */
static void expect_groups(const char *script, enum kind kind, const char *expected)
{
	DIAGNOSE(run, script);
	AUTO(finding_list) finding_list groups = { 0 };
	AUTO(buffer) struct buffer text = { 0 };
	int64_t origin_ts = focus_of(run.store)->origin_ts;

	groups_find(&run.diagnosis, kind, &groups);
	ARRAY_EACH(group, groups)
		buffer_printf(&text, "%s%u of %u: %d at %d-%d", text.size ? ", " : "",
			      cause_culprit(&group->cause), group->culprits,
			      (int)(group->own_ns / NS_PER_MS),
			      (int)((group->start_ts - origin_ts) / NS_PER_MS),
			      (int)((group->end_ts - origin_ts) / NS_PER_MS));
	ASSERT_TEXT(buffer_text(&text), expected);
}

static void like_culprits_are_one_group_whose_culprit_is_the_heaviest(void)
{
	expect_groups("sh: spawn a; join; spawn b; join; spawn tar; join\n"
		      "[a] cat a: disk 100ms\n[b] cat b: disk 200ms\ntar: disk 700ms\n",
		      KIND_IO, "3 of 2: 300 at 0-300, 4 of 1: 700 at 300-1000");
}

static void groups_under_the_threshold_make_one_more_if_they_reach_it_together(void)
{
	expect_groups("sh: spawn cat; join; spawn tar; join; work 950ms\n"
		      "cat: disk 20ms\ntar: disk 30ms\n",
		      KIND_IO, "3 of 2: 50 at 0-50");
	expect_groups("sh: spawn cat; join; spawn tar; join; work 951ms\n"
		      "cat: disk 20ms\ntar: disk 29ms\n",
		      KIND_IO, "");
}

static void a_group_s_times_leave_out_a_trifle_far_from_the_rest(void)
{
	expect_groups("app: disk 100us; work 499900us; disk 200ms; work 300ms\n", KIND_IO,
		      "1 of 1: 200 at 500-700");
}

static void waits_for_devices_are_grouped_by_the_interrupt(void)
{
	expect_groups("app: device gpu 100ms; device fpga 300ms; device gpu 100ms\n", KIND_DEVICE,
		      "1 of 1: 200 at 0-500, 1 of 1: 300 at 100-400");
}

static void all_that_a_daemon_starts_is_one_group(void)
{
	expect_groups("client: work 10ms; send 1; receive 2\n"
		      "outside server: receive 1; spawn cc; join; spawn ld; join; send 2\n"
		      "cc: work 300ms\nld: work 190ms\n",
		      KIND_EXTERNAL, "3 of 2: 490 at 10-500");
}

static void percept_s_own_work_starves_nobody(void)
{
	DIAGNOSE(run, "cpus 1\napp: work 100ms\noutside hog: work 9s\n");
	AUTO(finding_list) finding_list before = { 0 }, after = { 0 };

	groups_find(&run.diagnosis, KIND_STARVED, &before);
	CU_ASSERT_FATAL(before.count == 1);
	focus_of(run.store)->threads[before.items->cause.other].is_self = true;
	groups_find(&run.diagnosis, KIND_STARVED, &after);
	ASSERT_INT(after.count, 0);
}

/* It counts as a straggler for 20 times its peer's 50 ms, and is alone for 1,250 ms in all. */
static void a_last_job_is_one_finding_however_long_it_goes_on(void)
{
	DIAGNOSE(run, "cpus 2\nsh: spawn short; spawn long; join\n[short] gzip a: work "
		      "50ms\n[long] gzip b: work 1300ms\n");

	ASSERT_INT(run.diagnosis.findings.count, 1);
	ASSERT_INT((finding_of(&run, KIND_STRAGGLER)->cost_ns + NS_PER_MS / 2) / NS_PER_MS, 625);
}

/* Splitting the setup would gain 3% of 1,120 ms, and so would even shares. */
static void a_pool_s_last_task_does_not_add_up_with_a_serial_step(void)
{
	DIAGNOSE(run, "cpus 2\napp: work 70ms; thread w-1; thread w-2; join\n"
		      "w-1: work 1050ms\nw-2: work 980ms\n");

	ASSERT_INT(run.diagnosis.findings.count, 0);
}

SUITE("groups", TEST(a_pool_s_last_task_does_not_add_up_with_a_serial_step),
      TEST(a_last_job_is_one_finding_however_long_it_goes_on),
      TEST(percept_s_own_work_starves_nobody),
      TEST(like_culprits_are_one_group_whose_culprit_is_the_heaviest),
      TEST(groups_under_the_threshold_make_one_more_if_they_reach_it_together),
      TEST(a_group_s_times_leave_out_a_trifle_far_from_the_rest),
      TEST(waits_for_devices_are_grouped_by_the_interrupt),
      TEST(all_that_a_daemon_starts_is_one_group));
